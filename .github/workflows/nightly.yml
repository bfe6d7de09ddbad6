name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      seed:
        description: The seed of a failed run, to reproduce it

permissions:
  contents: read

jobs:
  seed:
    runs-on: ubuntu-latest
    outputs:
      value: ${{ steps.seed.outputs.value }}
    steps:
      - name: Choose a random seed. Other runs use a fixed one
        id: seed
        env:
          SEED: ${{ inputs.seed }}
        # libFuzzer takes a 31-bit seed, and treats 0 as "choose one".
        run: echo "value=${SEED:-$((SRANDOM % 2147483647 + 1))}" | tee -a "$GITHUB_OUTPUT" "$GITHUB_STEP_SUMMARY"

  properties:
    needs: seed
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      PROPTEST_RNG_SEED: ${{ needs.seed.outputs.value }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup default 1.100
      - run: cargo test --locked --no-fail-fast

  fuzz:
    needs: seed
    runs-on: ubuntu-latest
    timeout-minutes: 240
    env:
      FUZZ_SEED: ${{ needs.seed.outputs.value }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup default 1.100
      - name: Fuzz each target for ten minutes
        run: fuzz/run 600
      - if: failure()
        uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: findings
          path: fuzz/artifacts
