apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "veranda.metadata" . | nindent 2 }}
