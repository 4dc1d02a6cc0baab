apiVersion: v1
kind: Namespace
metadata:
  name: veranda # kpt-set: ${namespace}
  labels:
    pod-security.kubernetes.io/enforce: restricted
