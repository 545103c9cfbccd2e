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
  gate:
    description: What can fail (all, or needs for only the profiles and requirements).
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
    - name: Look for Python 3.11 or later
      id: found
      shell: bash
      run: |
        for name in python3 python python3.{15..11}; do
          if path=$("$name" -c 'import sys, ensurepip; assert sys.version_info >= (3, 11); print(sys.executable)' 2>/dev/null); then
            echo "python=$path" >>"$GITHUB_OUTPUT"
            break
          fi
        done
    - name: Fetch Python
      id: fetched
      if: steps.found.outputs.python == ''
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install clparse
      id: installed
      shell: bash
      env:
        PYTHON: ${{ steps.found.outputs.python || steps.fetched.outputs.python-path }}
        FETCHED: ${{ steps.fetched.outputs.python-path }}
      run: |
        # A fetched Python looks for libpython under /opt/hostedtoolcache, which a self-hosted runner does not have.
        if [ -n "$FETCHED" ] && [ "$RUNNER_OS" = Linux ]; then
          libraries="${FETCHED%/bin/*}/lib"
          export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
          echo "libraries=$libraries" >>"$GITHUB_OUTPUT"
        fi
        "$PYTHON" -m venv "$RUNNER_TEMP/clparse"
        scripts="$RUNNER_TEMP/clparse/bin"
        [ -d "$scripts" ] || scripts="$RUNNER_TEMP/clparse/Scripts"
        "$scripts/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "command=$scripts/clparse" >>"$GITHUB_OUTPUT"
    - name: Compare
      id: diff
      shell: bash
      env:
        CLPARSE: ${{ steps.installed.outputs.command }}
        LIBRARIES: ${{ steps.installed.outputs.libraries }}
        BASELINE: ${{ inputs.baseline }}
        NEW: ${{ inputs.new }}
        CONFIG: ${{ inputs.config }}
        FAIL_ON: ${{ inputs.fail-on }}
        GATE: ${{ inputs.gate }}
        PROFILE: ${{ inputs.profile }}
        REQUIRE: ${{ inputs.require }}
      run: |
        [ -z "$LIBRARIES" ] || export LD_LIBRARY_PATH="$LIBRARIES${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        options=(--format=github)
        [ -n "$NEW" ] || options+=(--live)
        [ -z "$CONFIG" ] || options+=("--config=$CONFIG")
        [ -z "$FAIL_ON" ] || options+=("--fail-on=$FAIL_ON")
        [ -z "$GATE" ] || options+=("--gate=$GATE")
        while read -r line; do [ -z "$line" ] || options+=("--profile=$line"); done <<<"$PROFILE"
        while read -r line; do [ -z "$line" ] || options+=("--require=$line"); done <<<"$REQUIRE"
        status=0
        "$CLPARSE" diff "${options[@]}" -- "$BASELINE" ${NEW:+"$NEW"} || status=$?
        case $status in 0) verdict=pass ;; 1) verdict=fail ;; 3) verdict=inconclusive ;; *) verdict=error ;; esac
        echo "verdict=$verdict" >>"$GITHUB_OUTPUT"
        exit "$status"
