name: layercheck

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read

env:
  LAYERCHECK_CACHE_DIR: ${{ github.workspace }}/.nox/cache
  LAYERCHECK_CACHE_LIMIT_MB: 700 # twelve jobs share the repository's 10 GB

jobs:
  cell:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        precision: [fp32, fp16]
        frontend: [new, legacy]
        shard: [1, 2, 3]
    env:
      CELL: cpu-${{ matrix.precision }}-${{ matrix.frontend }}
      TIER: ${{ github.event_name == 'schedule' && 'nightly' || 'precommit' }}
      SHARD: ${{ matrix.shard }}/3
      BASE: ${{ github.event.pull_request.base.sha }} # only a pull request has one
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for --changed-since
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # Any earlier cache is safe to restore: each entry has a key of its own.
      - uses: actions/cache@v5
        with:
          path: ${{ env.LAYERCHECK_CACHE_DIR }}
          key: layercheck-${{ env.CELL }}-${{ matrix.shard }}-${{ github.run_id }}
          restore-keys: layercheck-${{ env.CELL }}-${{ matrix.shard }}-
      - run: pip install --constraint requirements/dev.txt nox uv
      - run: nox -s "$TIER($CELL)" -- --shard "$SHARD" ${BASE:+--changed-since "$BASE"}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ env.CELL }}-${{ matrix.shard }}
          path: out/

  report:
    needs: cell
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: out/shards
      - run: pip install --editable .
      # This fails when a shard is missing, and still writes its pages.
      - run: layercheck report out/shards/*
      - run: cat out/summary.md >> "$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: report
          path: out/report.html

  harness:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y ocl-icd-libopencl1 opencl-c-headers
      - run: pip install --constraint requirements/dev.txt nox uv
      - run: nox -s lint tests
