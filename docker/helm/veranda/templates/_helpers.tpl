{{- define "veranda.selector" -}}
app.kubernetes.io/name: veranda
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "veranda.metadata" -}}
name: {{ quote .Release.Name }}
namespace: {{ quote .Release.Namespace }}
labels:
  {{- include "veranda.selector" . | nindent 2 }}
{{- end }}

{{- define "veranda.config" -}}
{{- $config := set (deepCopy .Values.config) "metricsPort" 9090 }}
{{- if .Values.clusterAccess.enabled }}
{{- $here := dict "name" "here" "inCluster" true "namespace" .Values.clusterAccess.porchNamespace }}
{{- $config = set $config "clusters" (prepend (default list $config.clusters) $here) }}
{{- end }}
{{- toYaml $config }}
{{- end }}
