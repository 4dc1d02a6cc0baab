apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: catalog
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  path: ./apps/catalog/overlays/production
  sourceRef:
    kind: GitRepository
    name: flux-system
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: orders
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  path: ./apps/orders/overlays/production
  sourceRef:
    kind: GitRepository
    name: flux-system
