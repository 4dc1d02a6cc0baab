name: Veranda
description: Shows what a pull request changes in the built manifests, checks that, and keeps one comment up to date.

inputs:
  directory:
    description: The folder that holds the configuration, if it is not the whole workspace.
    default: .
  policies:
    description: A folder of admission policies, from `directory`. Keep it where the pull request cannot edit it.
    default: ""
  config:
    description: A file of Veranda's settings, from `directory`.
    default: ""
  token:
    description: Posts the comment, and needs the permission to write to pull requests. Empty, nothing is posted.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # The runner has fetched the whole of Veranda's repository, at the version that the workflow names.
    - name: Build Veranda
      shell: bash
      # Without one of these programs, its targets would go unchecked with only a warning.
      run: |
        hash kustomize helm
        cd "$GITHUB_ACTION_PATH/../.."
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        npm run --silent build:server

    # Inputs go through the environment, so that none becomes a part of the script.
    - name: Compare and check
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        POLICIES: ${{ inputs.policies }}
        CONFIG: ${{ inputs.config }}
        VERANDA_COMMENT_TOKEN: ${{ inputs.token }}
      run: node "$GITHUB_ACTION_PATH/../../dist/veranda.js" ci ${POLICIES:+"--policies=$POLICIES"} ${CONFIG:+"--config=$CONFIG"}
