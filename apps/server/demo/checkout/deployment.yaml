apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: example
spec:
  replicas: 2
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      containers:
        - name: app
          image: registry.example.com/stores/checkout:5.1.0
          envFrom:
            - configMapRef:
                name: checkout
          resources:
            limits:
              memory: 256Mi
