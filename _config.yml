title: "Subrational: do language models behave like people?"
author: The Subrational developers
copyright: "2026"

# The one place that holds the repository's address. The Binder and GitHub buttons follow it.
repository:
  url: https://github.com/subrational/subrational
  branch: main

launch_buttons:
  binderhub_url: https://mybinder.org
  notebook_interface: jupyterlab

html:
  favicon: book/_static/favicon.svg
  use_repository_button: true

# Papermill runs the chapters, before Jupyter Book reads them.
execute:
  execute_notebooks: "off"

exclude_patterns: [".*", _build, benchmarks, cache, dist, lib, tests, "*.md", "*.ipynb", "**.out.ipynb", "**.failed.ipynb"]

bibtex_bibfiles: [book/references.bib]

parse:
  myst_enable_extensions: [colon_fence, dollarmath, deflist]

sphinx:
  extra_extensions: [sphinx-mathjax-offline, sphinx.ext.autodoc, sphinx.ext.napoleon]
  local_extensions:
    book._ext.extension: .
  recursive_update: true
  config:
    html_static_path: [book/_static]
    html_search_scorer: book/_ext/search-scorer.js
    # The API reference.
    autodoc_default_options: {members: true}
    autodoc_inherit_docstrings: false
    autodoc_member_order: bysource
    autodoc_typehints: none
    autodoc_preserve_defaults: true
    add_module_names: false
    default_role: literal
    napoleon_use_ivar: true
    toc_object_entries_show_parents: hide
    bibtex_reference_style: author_year
    myst_heading_anchors: 3
    nb_output_stderr: remove
    # The copy button takes a command, and leaves its prompt and its output.
    copybutton_prompt_text: '\$ |>>> '
    copybutton_prompt_is_regexp: true
    copybutton_line_continuation_character: \
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []
      logo:
        text: Subrational
