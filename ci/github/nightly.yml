# Runs the gate on four machines each night, and carries the merged corpus and the history over to the next.
name: dissent nightly
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
env:
  DISSENT_GIT: "@GIT@"
  DISSENT_REV: "@REV@"
  # The folder of Cargo.lock.
  PROJECT: "@FOLDER@"
jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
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
      - id: compiler
        run: echo "version=$(rustc -V | cut -d ' ' -f 2)" >> "$GITHUB_OUTPUT"
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Cache the builds
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/dissent/builds
            ~/.cache/dissent/sources
          key: dissent-builds-${{ env.DISSENT_REV }}-${{ steps.compiler.outputs.version }}-${{ hashFiles('**/Cargo.lock', '**/rust-toolchain*') }}
          restore-keys: dissent-builds-${{ env.DISSENT_REV }}-${{ steps.compiler.outputs.version }}-
      - uses: actions/cache/restore@v4
        with:
          path: dissent.out
          key: dissent-corpus-${{ github.run_id }}
          restore-keys: dissent-corpus-
      # The merge gives the verdict, and counts a shard that failed or is missing.
      - name: Gate
        continue-on-error: true
        env:
          SHARD: ${{ matrix.shard }}
        run: |
          rm -f dissent.out/report.json
          ~/dissent/bin/dissent gate --manifest-path "$PROJECT/Cargo.toml" --install-toolchain \
            --time 20m --jobs "$(nproc)" --shard "$SHARD/4" --history dissent.out/history
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: dissent.out

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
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
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Merge
        run: ~/dissent/bin/dissent merge shards/shard-{1,2,3,4} --summary "$GITHUB_STEP_SUMMARY"
      - name: Join the histories, and write the page
        if: ${{ !cancelled() }}
        continue-on-error: true
        run: |
          arguments=()
          for history in shards/*/history; do
            if [ -n "$(ls -A "$history" 2>/dev/null)" ]; then
              cp -r "$history" dissent.out
              arguments=(--history dissent.out/history)
            fi
          done
          ~/dissent/bin/dissent report "${arguments[@]}"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: dissent.out/report.html
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: dissent.out
          key: dissent-corpus-${{ github.run_id }}
