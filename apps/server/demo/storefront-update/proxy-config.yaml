apiVersion: v1
kind: ConfigMap
metadata:
  name: storefront-proxy
  namespace: shop # kpt-set: ${namespace}
data:
  default.conf: |
    server {
      listen 8080;
      client_max_body_size 8m;

      location / {
        proxy_pass http://127.0.0.1:3000;
        proxy_read_timeout 45s;
      }
    }
