# For a project that holds syclcheck in tools/syclcheck, as a submodule or a copy.
name: syclcheck

on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  syclcheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - run: rustup update stable
      - uses: ./tools/syclcheck
        with:
          args: src -Werror
          sarif: syclcheck.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('syclcheck.sarif') != '' }}
        with:
          sarif_file: syclcheck.sarif
