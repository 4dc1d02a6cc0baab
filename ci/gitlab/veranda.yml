# Shows what a merge request changes in the built manifests, checks that, and keeps one comment up to date.
# The comment needs the CI/CD variable VERANDA_COMMENT_TOKEN, since a job's own token cannot write one.
spec:
  inputs:
    image:
      description: Your build of Veranda's image, or any image with veranda, git, kustomize and helm.
      type: string
    name:
      description: The job's name.
      type: string
      default: veranda
    stage:
      description: The job's stage.
      type: string
      default: test
    directory:
      description: The folder that holds the configuration, if it is not the whole repository.
      type: string
      default: .
    policies:
      description: A folder of admission policies, from `directory`. Keep it where the merge request cannot edit it.
      type: string
      default: ""
    config:
      description: A file of Veranda's settings, from `directory`.
      type: string
      default: ""
---
"$[[ inputs.name ]]":
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    # The image's own is veranda, and the runner needs a shell.
    entrypoint: [""]
  needs: []
  interruptible: true
  # A project's defaults are made for other images.
  inherit:
    default: [tags]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # Inputs go through the environment, so that none becomes a part of the script.
  variables:
    VERANDA_CI_DIRECTORY: $[[ inputs.directory ]]
    VERANDA_CI_POLICIES: $[[ inputs.policies ]]
    VERANDA_CI_CONFIG: $[[ inputs.config ]]
  script:
    # The runner clones as root, and the image runs as another user.
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - cd -- "$VERANDA_CI_DIRECTORY" || exit 2
    - veranda ci ${VERANDA_CI_POLICIES:+"--policies=$VERANDA_CI_POLICIES"} ${VERANDA_CI_CONFIG:+"--config=$VERANDA_CI_CONFIG"}
