# Veranda's own account only reads. Every write is made as the person who asked for it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: veranda-read-porch
  namespace: default # kpt-set: ${porch-namespace}
rules:
  - apiGroups: [porch.kpt.dev]
    resources: [packagerevisions]
    verbs: [get, list, watch]
  - apiGroups: [porch.kpt.dev]
    resources: [packagerevisionresources]
    verbs: [get]
  - apiGroups: [config.porch.kpt.dev]
    resources: [repositories, packagevariants, packagevariantsets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: veranda-read-porch
  namespace: default # kpt-set: ${porch-namespace}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: veranda-read-porch
subjects:
  - kind: ServiceAccount
    name: veranda
    namespace: veranda # kpt-set: ${namespace}
