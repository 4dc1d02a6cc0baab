# Whoever holds Veranda's token has the rights of these users and groups, so they are named one by one.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: veranda-impersonate
rules:
  - apiGroups: [""]
    resources: [users]
    verbs: [impersonate]
    resourceNames: # kpt-set: ${users}
      - someone@example.com
  - apiGroups: [""]
    resources: [groups]
    verbs: [impersonate]
    resourceNames: # kpt-set: ${groups}
      - veranda-admins
      - platform-engineers
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: veranda-impersonate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: veranda-impersonate
subjects:
  - kind: ServiceAccount
    name: veranda
    namespace: veranda # kpt-set: ${namespace}
