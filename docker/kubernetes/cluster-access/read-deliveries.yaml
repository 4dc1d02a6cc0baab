# For the sync status of deployed packages. Delete this file to do without.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: veranda-read-deliveries
rules:
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get, list, watch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories]
    verbs: [get, list, watch]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get, list, watch]
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get, list, watch]
  - apiGroups: [configsync.gke.io]
    resources: [rootsyncs, reposyncs]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: veranda-read-deliveries
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: veranda-read-deliveries
subjects:
  - kind: ServiceAccount
    name: veranda
    namespace: veranda # kpt-set: ${namespace}
