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

jobs:
  cell:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        precision: [fp32, fp16]
        frontend: [new, legacy]
    env:
      CELL: cpu-${{ matrix.precision }}-${{ matrix.frontend }}
      TIER: ${{ github.event_name == 'schedule' && 'nightly' || 'precommit' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # Any earlier cache is safe to restore: each entry has a key of its own.
      - uses: actions/cache@v4
        with:
          path: ${{ env.LAYERCHECK_CACHE_DIR }}
          key: layercheck-${{ env.CELL }}-${{ github.run_id }}
          restore-keys: layercheck-${{ env.CELL }}-
      - run: pip install --constraint requirements/dev.txt nox uv
      - run: nox -s "$TIER($CELL)"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: ${{ env.CELL }}
          path: out/

  report:
    needs: cell
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          path: out
          merge-multiple: true
      - run: pip install . && layercheck report && cat out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: out/report.html

  harness:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y ocl-icd-libopencl1 opencl-c-headers
      - run: pip install --constraint requirements/dev.txt nox uv
      - run: nox -s lint tests
