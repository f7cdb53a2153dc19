# Audits the dependencies that a pull request changes.
#
# This job builds code that nobody has reviewed. Give it no secret and no right to write, and never run it on
# `pull_request_target`. What a pull request saves to the cache, only that pull request can restore.
name: dissent audit
on:
  pull_request:
permissions:
  contents: read
env:
  DISSENT_GIT: "@GIT@"
  DISSENT_REV: "@REV@"
  # The folder of Cargo.lock.
  PROJECT: "@FOLDER@"
jobs:
  audit:
    runs-on: ubuntu-24.04
    timeout-minutes: 50
    steps:
      # This comes before the checkout, whose Cargo configuration could name a program to run.
      - id: binary
        uses: actions/cache/restore@v4
        with:
          path: ~/dissent
          key: dissent-binary-${{ runner.arch }}-${{ env.DISSENT_REV }}
      - name: Build dissent
        if: ${{ steps.binary.outputs.cache-hit != 'true' }}
        run: |
          rustup toolchain install --profile minimal --no-self-update stable
          cargo +stable install --locked --root ~/dissent --git "${DISSENT_GIT:?}" --rev "${DISSENT_REV:?}" dissent
      - if: ${{ steps.binary.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@v4
        with:
          path: ~/dissent
          key: ${{ steps.binary.outputs.cache-primary-key }}
      - name: Install Valgrind and the RustSec database
        run: |
          sudo apt-get update && sudo apt-get install --yes valgrind
          git clone --depth 1 https://github.com/RustSec/advisory-db ~/.cargo/advisory-db
      - uses: actions/checkout@v4
        with:
          # A pull request is checked out as a merge, whose first parent is its base.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/cache/restore@v4
        with:
          path: ~/.cache/dissent/results
          key: dissent-results-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: dissent-results-
      - name: Audit
        working-directory: ${{ env.PROJECT }}
        env:
          HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        run: |
          # Those who can push here can accept a finding in the pull request itself. A fork can't.
          trust=()
          if [ "$HEAD_REPOSITORY" = "$GITHUB_REPOSITORY" ]; then trust=(--trust-acceptances); fi
          ~/dissent/bin/dissent audit --base HEAD^1 --install-toolchain "${trust[@]}" \
            --out "$RUNNER_TEMP/dissent.out" --sarif "$RUNNER_TEMP/dissent.out/dissent.sarif" \
            --summary "$GITHUB_STEP_SUMMARY"
      - if: ${{ always() }}
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/dissent/results
          key: dissent-results-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ failure() }}
        uses: actions/upload-artifact@v4
        with:
          name: dissent-findings
          path: ${{ runner.temp }}/dissent.out
