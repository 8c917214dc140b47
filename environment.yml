# The environment that Binder builds. Locally: micromamba create -f environment.yml
name: subrational
channels:
  - conda-forge
  - nodefaults
dependencies:
  # repo2docker reads only this way of writing a version.
  - python=3.11
  # pip's torch is a CUDA build, too large for Binder.
  - pytorch-cpu>=2.6,<2.14
  # From conda, which keeps it at a version that Binder's own `notebook` allows.
  - jupyterlab
  - pip
  - pip:
      - --constraint requirements.lock
      - rfc3987
      - --editable .
