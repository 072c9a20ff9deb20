name: uiproof
description: Judge pages in a real browser, and annotate the lines at fault.
inputs:
  targets:
    description: HTML files, folders or URLs, one a line
    required: true
  report:
    description: A folder for an HTML report with screenshots
    default: ""
runs:
  using: composite
  steps:
    - name: Install uiproof
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/uiproof"
        "$RUNNER_TEMP/uiproof/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      # Through the environment, so that the shell never reads an input as code.
      env:
        TARGETS: ${{ inputs.targets }}
        REPORT: ${{ inputs.report }}
      run: |
        # Ubuntu lets the packaged Chrome use its sandbox, and not the loose Chromium beside it.
        if command -v google-chrome >/dev/null; then export UIPROOF_BROWSER="${UIPROOF_BROWSER:-google-chrome}"; fi
        targets=()
        while read -r target; do [ -z "$target" ] || targets+=("$target"); done <<<"$TARGETS"
        "$RUNNER_TEMP/uiproof/bin/uiproof" check --format github ${REPORT:+"--report=$REPORT"} -- "${targets[@]}"
