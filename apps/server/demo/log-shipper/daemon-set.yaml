apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: log-shipper
  namespace: logging
spec:
  selector:
    matchLabels:
      app: log-shipper
  template:
    metadata:
      labels:
        app: log-shipper
    spec:
      containers:
        - name: shipper
          image: registry.example.com/platform/log-shipper:1.8.0
          args:
            - --endpoint=logs.example.com:443 # kpt-set: --endpoint=${endpoint}:443
            - --label=site=unnamed # kpt-set: --label=site=${site}
          resources:
            limits:
              memory: 128Mi
          volumeMounts:
            - name: logs
              mountPath: /var/log/pods
              readOnly: true
      tolerations:
        - operator: Exists
      volumes:
        - name: logs
          hostPath:
            path: /var/log/pods
