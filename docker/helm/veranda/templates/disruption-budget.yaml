apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "veranda.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "veranda.selector" . | nindent 6 }}
