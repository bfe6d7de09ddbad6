name: Assurance check
description: Fails the job unless a directory of dated files, a table or an agent's review is complete
branding:
  icon: check-square
  color: green

inputs:
  check:
    description: "`folder`, `table` or `review`"
    required: true
  folder:
    description: The directory to check. `source` and `log` are relative to it. The default is the workspace
  period-range:
    description: For `folder` and `table`, the periods that must be present, such as `2025` or `last 30 days`
  source:
    description: For `table`, the file
  column:
    description: For `table`, the column of dates or numbers
  group-by:
    description: For `table`, a column whose every value must cover the range
  log:
    description: For `review`, the agent's session log
  base:
    description: For `review`, the commit or branch that HEAD is compared with
  arguments:
    description: More command-line flags, one `--name=value` on each line, without shell quoting
  executable:
    description: An installed `assurance`. Without it, the action compiles its own source, which takes minutes

runs:
  using: composite
  steps:
    - name: Build assurance
      if: inputs.executable == ''
      shell: bash
      # Not the workspace, whose .cargo/config.toml would apply to the build.
      working-directory: ${{ github.action_path }}
      run: |
        rustup toolchain install 1.100 --profile minimal --no-self-update
        cargo +1.100 install --locked --path . --bin assurance --root "$RUNNER_TEMP/assurance"
    - name: Run the check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/run"'
      env:
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_FOLDER: ${{ inputs.folder }}
        INPUT_PERIOD_RANGE: ${{ inputs.period-range }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_COLUMN: ${{ inputs.column }}
        INPUT_GROUP_BY: ${{ inputs.group-by }}
        INPUT_LOG: ${{ inputs.log }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_EXECUTABLE: ${{ inputs.executable || format('{0}/assurance/bin/assurance', runner.temp) }}
