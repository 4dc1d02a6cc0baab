apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  replicas: 1
  selector:
    matchLabels:
      app: orders
  template:
    metadata:
      labels:
        app: orders
    spec:
      containers:
        - name: app
          image: registry.example.com/shop/orders:3.1.0
          ports:
            - name: http
              containerPort: 8080
          resources:
            limits:
              memory: 256Mi
