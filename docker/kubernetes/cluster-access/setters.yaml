apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  # Where Veranda runs.
  namespace: veranda
  # Where Porch's repositories and revisions are.
  porch-namespace: default
  # Whom Veranda may act as. Never empty a list: to Kubernetes that means anyone, a cluster admin included.
  users: |
    - someone@example.com
  groups: |
    - veranda-admins
    - platform-engineers
