# So that this cluster's admission policies judge changes in review. Add the kinds of their parameters.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: veranda-read-policies
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [list]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: veranda-read-policies
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: veranda-read-policies
subjects:
  - kind: ServiceAccount
    name: veranda
    namespace: veranda # kpt-set: ${namespace}
