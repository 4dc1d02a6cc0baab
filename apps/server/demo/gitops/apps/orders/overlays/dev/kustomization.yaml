apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop-dev
resources:
  - ../../base
images:
  - name: registry.example.com/shop/orders
    newTag: 3.2.0-rc.1
