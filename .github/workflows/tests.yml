name: Tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
        include:
          - { os: ubuntu-latest, python: "3.12" }
          - { os: ubuntu-latest, python: "3.13" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install Mesa and the tests' tools
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq libgl1 libegl1 libgl1-mesa-dri libglu1-mesa libfontconfig1 fonts-dejavu-core \
            glslang-tools xvfb xdotool
      - name: Install Mesa, as the runner has only OpenGL 1.1
        if: runner.os == 'Windows'
        uses: ssciwr/setup-mesa-dist-win@v2
      - run: pip install -e ".[dev]"
      - name: Lint
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: ruff check . && ruff format --check . && mypy && lint-imports --no-logo
      - run: gnomon doctor
      - run: pytest
      - name: Play in a window
        if: runner.os == 'Windows'
        run: python .ci/play_on_windows.py
