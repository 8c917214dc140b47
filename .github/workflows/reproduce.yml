name: Reproduce

# It needs every archived file, so it runs apart from publishing.
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  reproduce:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - uses: actions/cache@v5
        with:
          path: ~/.cache/subrational
          key: archives-${{ hashFiles('lib/subrational/archives/*/source.json') }}
      - run: make reproduce
