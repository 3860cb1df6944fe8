name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Every check, with the emulated platforms.
  full:
    runs-on: ubuntu-24.04
    container: golang:1.26-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  native:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # Under CI=true a test fails if an outside program is missing, and only the full job has them all.
      - run: go test -short ./...
        env:
          CI: "false"
          CGO_ENABLED: "0"
      - run: go run ./examples/pipeline
