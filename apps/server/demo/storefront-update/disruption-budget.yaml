apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: storefront
  namespace: shop # kpt-set: ${namespace}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: storefront
