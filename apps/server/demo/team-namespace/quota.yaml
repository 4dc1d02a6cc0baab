apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
  namespace: example
spec:
  hard:
    pods: "20"
    requests.cpu: "8"
    limits.memory: 16Gi
