apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop-production
resources:
  - ../../base
replicas:
  - name: catalog
    count: 6
patches:
  # The whole catalogue is kept in memory.
  - target:
      kind: Deployment
      name: catalog
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources/limits/memory
        value: 2Gi
