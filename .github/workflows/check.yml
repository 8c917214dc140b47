name: Check

# Publish calls this too, so nothing is published that has not passed it.
on:
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/subrational
            ~/.cache/huggingface
          key: downloads-${{ hashFiles('lib/subrational/archives/*/source.json', 'Makefile') }}
      - run: make lint
      - name: Check that the book's buttons lead to this repository
        if: github.event_name != 'pull_request'
        run: .venv/bin/python -m book._ext address
      - name: Fetch GPT-4's recorded policy, without which the playable game has fewer partners
        continue-on-error: true
        run: .venv/bin/python -m book._ext fetch
      - name: Re-execute and build the book
        run: make book
      - name: Fetch the small model, without which its tests are skipped
        continue-on-error: true
        run: make test-model
      - name: Test the library, the built pages and the chapters' outputs
        run: make test
        env:
          CHROMIUM: /usr/bin/google-chrome
          SUBRATIONAL_SITE: _build/html
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - name: Keep the report of a failed chapter
        if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: executed
          path: _build/executed
