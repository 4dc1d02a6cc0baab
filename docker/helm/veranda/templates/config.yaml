apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "veranda.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- include "veranda.config" . | nindent 4 }}
