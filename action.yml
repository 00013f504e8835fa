name: syclcheck
description: Check SYCL C++ and annotate the findings. Needs no SYCL toolchain.

inputs:
  args:
    description: Paths and flags for `syclcheck check`, quoted as in a shell. A folder is checked without a checkout of syclcheck in it.
    default: .
  sarif:
    description: Also write the findings to this SARIF file.
    default: ""
  install:
    description: Build syclcheck from this action's source. With `false`, the one on PATH is used.
    default: "true"

runs:
  using: composite
  steps:
    - name: Install syclcheck
      if: inputs.install == 'true'
      shell: bash
      run: |
        cargo install --locked --path "$GITHUB_ACTION_PATH/cli" --root "$RUNNER_TEMP/syclcheck"
        echo "$RUNNER_TEMP/syclcheck/bin" >> "$GITHUB_PATH"

    - name: Run syclcheck
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        SARIF: ${{ inputs.sarif }}
      run: |
        # xargs reads the quotes and runs nothing.
        words=$(xargs -r printf '%s\n' <<< "$ARGS")
        args=()
        while IFS= read -r word; do [[ -z $word ]] || args+=("$word"); done <<< "$words"
        if [[ -n $SARIF ]]; then
          syclcheck check "${args[@]}" --format sarif -o "$SARIF" || (($? == 1))
        fi
        syclcheck check --format github "${args[@]}"
