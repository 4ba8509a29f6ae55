name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest]
        python: ["3.10", "3.11", "3.14"]
        include:
          - {os: macos-latest, python: "3.13"}
          - {os: windows-latest, python: "3.13"}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/sence-bench
            ~/Library/Caches/sence-bench
            ~/AppData/Local/sence-bench
          key: data-${{ runner.os }}-${{ hashFiles('conf/dataset/*.yaml') }}
      - if: runner.os != 'Windows'
        run: make test
      - if: runner.os == 'Windows'  # the README's way without make
        shell: bash
        run: |
          python -m pip install --editable ".[test]"
          sence-bench run experiment=demo output=out/demo
          sence-bench report out/demo
          python -m scripts.verify_results
          python -m pytest -n auto -q
