apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: team-editors
  namespace: example
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: edit
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: example@groups.example.com
