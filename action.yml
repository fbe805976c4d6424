name: Trimtab check
description: Annotate Crossplane configurations that are ignored, go stale or loop.
inputs:
  paths:
    description: Files and folders to check, one on each line.
    default: .
  fail-on:
    description: Fail for a finding at or above this action (deny, repair or warn).
    default: deny
  config:
    description: A Trimtab config file.
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false
    - shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        FAIL_ON: ${{ inputs.fail-on }}
        CONFIG: ${{ inputs.config }}
      run: |
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$PATHS"
        "$GITHUB_ACTION_PATH/hack/trimtab.sh" check --output github --fail-on "$FAIL_ON" --config "$CONFIG" -- "${paths[@]}"
