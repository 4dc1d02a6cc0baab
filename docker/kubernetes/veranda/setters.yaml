apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  namespace: veranda
  image: registry.example.com/veranda:0.1.0
  replicas: "2"
  # Where people open Veranda.
  public-url: https://veranda.example.com
  # The replicas share their settings through this repository.
  control-url: https://git.example.com/platform/veranda-control.git
  # The OpenID Connect provider.
  issuer: https://id.example.com
  client-id: veranda
  # "true" if Veranda connects to the cluster that it runs in; see the package cluster-access.
  mount-token: "false"
