name: clparse
description: Fail the job when an OpenCL driver takes away something that the baseline has.
inputs:
  baseline:
    description: The committed snapshot or clinfo log.
    required: true
  new:
    description: The log to compare. If empty, the runner's own drivers are read.
    default: ""
  config:
    description: The policy file. If empty, the nearest clparse.toml or pyproject.toml.
    default: ""
  fail-on:
    description: The least severe regression that fails (error, warning, note or never).
    default: ""
  profile:
    description: Profile names or files, one a line.
    default: ""
  require:
    description: Requirements, one a line.
    default: ""
outputs:
  verdict:
    description: pass, fail, inconclusive, or error for bad input.
    value: ${{ steps.diff.outputs.verdict }}
runs:
  using: composite
  steps:
    - name: Install clparse
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/clparse"
        "$RUNNER_TEMP/clparse/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Compare
      id: diff
      shell: bash
      env:
        CLPARSE: ${{ runner.temp }}/clparse/bin/clparse
        BASELINE: ${{ inputs.baseline }}
        NEW: ${{ inputs.new }}
        CONFIG: ${{ inputs.config }}
        FAIL_ON: ${{ inputs.fail-on }}
        PROFILE: ${{ inputs.profile }}
        REQUIRE: ${{ inputs.require }}
      run: |
        summary="$RUNNER_TEMP/clparse-summary.md"
        options=(--format=github "--write=markdown=$summary")
        [ -n "$NEW" ] || options+=(--live)
        [ -z "$CONFIG" ] || options+=("--config=$CONFIG")
        [ -z "$FAIL_ON" ] || options+=("--fail-on=$FAIL_ON")
        while read -r line; do [ -z "$line" ] || options+=("--profile=$line"); done <<<"$PROFILE"
        while read -r line; do [ -z "$line" ] || options+=("--require=$line"); done <<<"$REQUIRE"
        status=0
        "$CLPARSE" diff "${options[@]}" -- "$BASELINE" ${NEW:+"$NEW"} || status=$?
        case $status in 0) verdict=pass ;; 1) verdict=fail ;; 3) verdict=inconclusive ;; *) verdict=error ;; esac
        [ "$verdict" = error ] || cat "$summary" >>"$GITHUB_STEP_SUMMARY"
        echo "verdict=$verdict" >>"$GITHUB_OUTPUT"
        exit "$status"
