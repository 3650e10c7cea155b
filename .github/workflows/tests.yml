name: Tests
on: [push, pull_request, workflow_dispatch]
permissions:
  contents: read
jobs:
  macos-and-windows:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.10", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --editable .
      - run: python -m pytest -rs tests/portable tests/student
      # Windows has no sandbox.
      - if: ${{ !cancelled() && runner.os == 'macOS' }}
        run: grade doctor
      - if: ${{ !cancelled() && runner.os == 'macOS' }}
        run: python -m pytest -rs tests/isolation/test_portable_sandbox.py
