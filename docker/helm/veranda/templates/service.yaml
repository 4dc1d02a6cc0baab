apiVersion: v1
kind: Service
metadata:
  {{- include "veranda.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "veranda.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 80
      targetPort: http
