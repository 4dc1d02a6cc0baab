apiVersion: v1
kind: Service
metadata:
  name: storefront
  namespace: shop # kpt-set: ${namespace}
spec:
  selector:
    app: storefront
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: storefront
  namespace: shop # kpt-set: ${namespace}
spec:
  rules:
    - host: shop.example.com # kpt-set: ${host}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: storefront
                port:
                  name: http
