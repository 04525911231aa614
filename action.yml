name: loam
description: Installs loam, plans the root modules that a pull request changes, and keeps one comment up to date.

inputs:
  version:
    description: The release to install, like 0.1.0. The default is that of this action's own commit.
    default: ''
  repository:
    description: Whose releases to install from, like OWNER/loam. The default is this action's.
    default: ''
  plan:
    description: False only installs loam.
    default: 'true'
  working-directory:
    description: Root modules are looked for in and below this folder. Each such folder has its own comment.
    default: '.'
  environment:
    description: Plans only this environment of loam.hcl, which then has its own comment.
    default: ''
  comment:
    description: False writes only the job's summary.
    default: 'true'
  token:
    description: Writes the comment, and needs the permission "pull-requests" set to "write".
    default: ${{ github.token }}

outputs:
  changes:
    description: '"true" if any plan has changes, and otherwise "false".'
    value: ${{ steps.plan.outputs.changes }}
  plan-file:
    description: The saved plan, for "loam apply" in the working directory. It holds secrets. Empty if there are no changes.
    value: ${{ steps.plan.outputs.plan-file }}

# Inputs reach the scripts through variables, so that none of them can become a command.
runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        ACTION_VERSION: ${{ inputs.version }}
        ACTION_REPOSITORY: ${{ inputs.repository || github.action_repository }}
    - id: plan
      if: inputs.plan == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/plan.sh"
      env:
        ACTION_ENVIRONMENT: ${{ inputs.environment }}
    # Also after a failed plan, or the last good one would still stand there.
    - if: ${{ !cancelled() && inputs.plan == 'true' && inputs.comment == 'true' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/comment.sh"
      env:
        ACTION_REPORT: ${{ steps.plan.outputs.report }}
        ACTION_DIRECTORY: ${{ inputs.working-directory }}
        ACTION_ENVIRONMENT: ${{ inputs.environment }}
        ACTION_TOKEN: ${{ inputs.token }}
