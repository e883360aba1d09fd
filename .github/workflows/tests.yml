name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.12"]
        include:
          - {os: ubuntu-latest, python: "3.10", torch: "==2.9.*"} # the oldest that we promise
          - {os: ubuntu-latest, python: "3.15"}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install PyTorch without CUDA
        if: runner.os == 'Linux'
        run: pip install "torch${{ matrix.torch }}" torchvision --index-url https://download.pytorch.org/whl/cpu
      - run: pip install --editable '.[dev]'
      - name: Run the commands of a student, a TA and staff
        run: python scripts/tour.py
      - name: Lint
        if: runner.os == 'Linux' && matrix.python == '3.12'
        run: ruff check . && ruff format --check . && mypy && lint-imports
      # Some tests of confinement need root. With CI=true, a skip on Linux is a failure.
      - name: Test as root
        if: runner.os == 'Linux' && matrix.python != '3.10'
        run: sudo env CI=true PATH="$PATH" LD_LIBRARY_PATH="$LD_LIBRARY_PATH" pytest -n auto --dist loadfile
      # Other systems lack confinement, and Python 3.10 lacks nbgrader, so tests may skip.
      - name: Test
        if: runner.os != 'Linux' || matrix.python == '3.10'
        run: CI=false pytest -n auto --dist loadfile
        env:
          PYTHONUTF8: "1"
