name: olmsim check
description: Find what will go wrong for the users of a repository's OLM catalogs, templates and bundles.

inputs:
  path:
    description: What to check. By default everything is found from the root of the repository.
    default: .
  base:
    description: >-
      The git ref before the change; only new findings then count.
      By default it is what the pull request is merged into, or the base of the merge group, and on other events there is none.
    default: ""
  args:
    description: More flags for olmsim check, separated by spaces.
    default: ""
  sarif:
    description: A file to write the findings to, for code scanning.
    default: ""

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find . -type f -not -path './.git/*' | LC_ALL=C sort | git hash-object --no-filters --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/olmsim
        key: olmsim-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: go -C "$GITHUB_ACTION_PATH" build -buildvcs=false -o "$RUNNER_TEMP/olmsim/" ./cmd/olmsim

    # Inputs reach the script through its environment, so that none of them is ever read as shell.
    - id: check
      shell: bash
      env:
        CHECK_PATH: ${{ inputs.path }}
        CHECK_BASE: ${{ inputs.base || github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        CHECK_PULL_HEAD: ${{ !inputs.base && github.event.pull_request.head.sha || '' }}
        CHECK_ARGS: ${{ inputs.args }}
        CHECK_SARIF: ${{ inputs.sarif }}
      run: |
        read -r -d '' -a flags <<< "$CHECK_ARGS" || true
        if [ -n "$CHECK_PULL_HEAD" ]; then
          # The event's base need not be what the checkout builds on, and the difference is others' work.
          # cat-file names the parents even in a shallow clone.
          read -r -d '' first second <<< "$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')" || true
          if [ "$second" = "$CHECK_PULL_HEAD" ]; then
            CHECK_BASE=$first
          elif fork=$(git merge-base HEAD "$CHECK_BASE" 2> /dev/null); then
            CHECK_BASE=$fork
          fi
        fi
        if [ -n "$CHECK_BASE" ]; then
          # A checkout is shallow by default, and lacks the base. The commits before that tell a revert.
          if ! git rev-parse --quiet --verify --end-of-options "$CHECK_BASE^{commit}" > /dev/null; then
            git fetch --quiet --no-tags --depth 50 --end-of-options origin "${CHECK_BASE#origin/}"
            CHECK_BASE=$(git rev-parse FETCH_HEAD)
          fi
          flags+=(--base "$CHECK_BASE")
        fi
        check() { "$RUNNER_TEMP/olmsim/olmsim" check "${flags[@]}" "$@" -- "$CHECK_PATH"; }

        # The last run shows the notes, and gives the exit code.
        check -o markdown >> "$GITHUB_STEP_SUMMARY" 2> /dev/null || true
        if [ -n "$CHECK_SARIF" ]; then
          check -o sarif > "$CHECK_SARIF" 2> /dev/null || true
        fi
        check -o github
