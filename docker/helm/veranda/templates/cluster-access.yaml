{{- if .Values.clusterAccess.enabled }}
{{- /* These objects lie outside the release's namespace, so their names must tell it. */}}
{{- $name := printf "%s:%s" .Release.Namespace .Release.Name }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $name }}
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
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [list]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list]
  {{- range $kind := list "users" "groups" }}
  {{- /* A rule with no names would mean anyone, a cluster admin included. */}}
  {{- with get $.Values.clusterAccess $kind }}
  - apiGroups: [""]
    resources: [{{ $kind }}]
    verbs: [impersonate]
    resourceNames: {{ toJson . }}
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote $name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ quote $name }}
subjects:
  - kind: ServiceAccount
    name: {{ quote .Release.Name }}
    namespace: {{ quote .Release.Namespace }}
---
# Veranda's own account only reads. Every write is made as the person who asked for it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ quote $name }}
  namespace: {{ quote .Values.clusterAccess.porchNamespace }}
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
  name: {{ quote $name }}
  namespace: {{ quote .Values.clusterAccess.porchNamespace }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ quote $name }}
subjects:
  - kind: ServiceAccount
    name: {{ quote .Release.Name }}
    namespace: {{ quote .Release.Namespace }}
{{- end }}
