apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
metadata:
  name: group-from-name
  annotations:
    config.kubernetes.io/local-config: "true"
replacements:
  - source:
      kind: ConfigMap
      name: kptfile.kpt.dev
      fieldPath: data.name
    targets:
      - select:
          kind: RoleBinding
        fieldPaths:
          - subjects.[kind=Group].name
        options:
          delimiter: "@"
          index: 0
