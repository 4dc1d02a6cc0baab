apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: veranda
  namespace: veranda # kpt-set: ${namespace}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: veranda
