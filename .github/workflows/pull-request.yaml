# `make e2e` is not here: its node needs Debian 12 with cgroup v1, which hosted runners lack.
name: pull-request

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  quick:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make --keep-going lint quick

  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          # The upgrade test runs past releases from the history.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/sparkwright/tools
            ~/.cache/sparkwright/pyspark
          key: programs-${{ runner.arch }}-${{ hashFiles('generator/sparkwright/sandbox/toolchain.py', 'tests/support/spark.py') }}
      - run: make --keep-going test slow browser
