apiVersion: v1
kind: Service
metadata:
  name: veranda
  namespace: veranda # kpt-set: ${namespace}
spec:
  selector:
    app.kubernetes.io/name: veranda
  ports:
    - name: http
      port: 80
      targetPort: http
