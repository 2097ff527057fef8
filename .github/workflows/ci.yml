name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      # The oldest Rust that the crate supports, so that a new lint cannot fail an old commit.
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      # It installs the MinIO that datasets are tested against.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
