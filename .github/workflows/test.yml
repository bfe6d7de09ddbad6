name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - name: Keep line endings, which the corpus and the golden files depend on
        run: git config --global core.autocrlf false
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup default 1.100
      - run: cargo test --locked
      - if: runner.os == 'Linux'
        uses: actions/setup-node@949feb2413d6458794dcd2491c4babbbce0c15c1 # v7.1.0
        with:
          node-version: 26
      - if: runner.os == 'Linux'
        run: rustup component add clippy rustfmt && .ci/run lint clients
      - name: Run this repository's action
        uses: ./
        with:
          check: folder
          folder: corpus/reports
          period-range: 2024
          executable: target/debug/assurance
