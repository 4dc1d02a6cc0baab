apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
spec:
  replicas: 1
  selector:
    matchLabels:
      app: catalog
  template:
    metadata:
      labels:
        app: catalog
    spec:
      containers:
        - name: app
          image: registry.example.com/shop/catalog:1.8.2
          ports:
            - name: http
              containerPort: 8080
          resources:
            limits:
              memory: 256Mi
