apiVersion: v1
kind: ConfigMap
metadata:
  name: checkout
  namespace: example
data:
  SYNC_INTERVAL: 30s
  RECEIPT_FORMAT: short
  LOG_LEVEL: info
