name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the install check clones this checkout
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: bash .ci/run
        env:
          CHROMIUM: /usr/bin/google-chrome # Ubuntu ships Chromium only as a snap
          TRUESCORE_TESTS_NEED: browser latex # the real data sets are not redistributed
