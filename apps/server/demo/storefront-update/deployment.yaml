apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
  namespace: shop # kpt-set: ${namespace}
spec:
  replicas: 2 # kpt-set: ${replicas}
  selector:
    matchLabels:
      app: storefront
  template:
    metadata:
      labels:
        app: storefront
    spec:
      containers:
        - name: app
          image: registry.example.com/shop/storefront:2.4.0
          ports:
            - name: app
              containerPort: 3000
          env:
            - name: PUBLIC_URL
              value: https://shop.example.com # kpt-set: https://${host}
            - name: LOCALE
              value: en-GB
            - name: CACHE_SECONDS
              value: "300"
          # 2.4 warms its cache before it can serve.
          readinessProbe:
            httpGet:
              path: /ready
              port: app
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 512Mi
        - name: proxy
          image: nginx:1.27-alpine
          ports:
            - name: http
              containerPort: 8080
          volumeMounts:
            - name: proxy-config
              mountPath: /etc/nginx/conf.d
      volumes:
        - name: proxy-config
          configMap:
            name: storefront-proxy
