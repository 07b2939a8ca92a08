# Copy this to .github/workflows/layercheck.yml in OpenVINO's repository, and call it from the
# workflow that builds the wheel:
#
#   layercheck:
#     needs: build
#     uses: ./.github/workflows/layercheck.yml
#     with: { wheels: NAME_OF_THE_ARTIFACT, layercheck: URL_OF_ONE_LAYERCHECK_WHEEL }
name: layercheck

on:
  workflow_call:
    inputs:
      wheels:
        description: The artifact with the openvino wheel, and that of the tokenizers if you build it
        type: string
        required: true
      layercheck:
        description: What pip installs. Name one version, since its cases are the file's keys
        type: string
        required: true

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    env:
      BASE: ${{ github.event.pull_request.base.sha }} # with none, as after a merge, every op runs
      LAYERCHECK: ${{ inputs.layercheck }}
      LAYERCHECK_CACHE_DIR: ${{ github.workspace }}/layercheck-cache
      LAYERCHECK_CACHE_LIMIT_MB: 2000
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for --changed-since
          filter: blob:none
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11" # the one that the wheel is built for
      - uses: actions/download-artifact@v7
        with:
          name: ${{ inputs.wheels }}
          path: wheels
      # TensorFlow's answers outlast a build. Any earlier cache is safe to restore.
      - uses: actions/cache@v5
        with:
          path: ${{ env.LAYERCHECK_CACHE_DIR }}
          key: layercheck-${{ github.run_id }}
          restore-keys: layercheck-
      - run: pip install "$LAYERCHECK" uv
      - run: layercheck test --openvino wheels --isa avx2 --expect layercheck.json ${BASE:+--changed-since "$BASE"}
      - run: layercheck report && cat out/summary.md >> "$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
      # Unpacked as out/, this is all that `accept` and `blame` need.
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: layercheck
          path: out/
