# Divides one run among four machines and merges their reports.
# It expects this project as the submodule third_party/conformance, and a config in
# conformance.json. Copy it to .github/workflows/.
name: Conformance

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  TOOL: third_party/conformance

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/cache@v4
        with:
          path: ~/.cache/conformance
          key: conformance-${{ hashFiles('third_party/conformance/environment.yml') }}
      - name: Build the tool
        run: '"$TOOL/dev" build'
      - name: Run one shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: '"$TOOL/build/bin/conformance" run --config conformance.json --shard "$SHARD" --no-step-summary'
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: conformance-out
          overwrite: true

  # Make this job the required check. It runs after failed shards too, since GitHub takes a
  # skipped job for a success, and it fails if a shard left no report.
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/cache@v4
        with:
          path: ~/.cache/conformance
          key: conformance-${{ hashFiles('third_party/conformance/environment.yml') }}
      - name: Build the tool
        run: '"$TOOL/dev" build'
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Merge
        run: '"$TOOL/build/bin/conformance" merge shards/* --junit conformance-out/junit.xml'
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: conformance
          path: conformance-out
          overwrite: true
