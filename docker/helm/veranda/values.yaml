image:
  # Required. No image is published, so build your own.
  repository: ""
  # By default, the chart's appVersion. A digest may follow, as in 0.1.0@sha256:…
  tag: ""
imagePullSecrets: []

replicas: 2

# Veranda's config file, with any key of docs/configuration.md. It becomes a ConfigMap, so it takes no secret.
# Required: publicUrl, signIn.issuer, control.url and roles.
config:
  publicUrl: ""
  signIn:
    issuer: ""
    clientId: veranda
  # The replicas share their settings through this repository.
  control:
    url: ""
  roles: []
  separateApprover: true
  # Two renders of 512 MB and the server itself fit the container's 2 GiB.
  limits:
    concurrentRenders: 2
  functions:
    memoryLimitMegabytes: 512
  shutdownSeconds: 20

# You create the Secrets, so that they stay out of git and out of Helm's record of the release.
# This one holds VERANDA_SIGN_IN_SESSION_SECRET and VERANDA_SIGN_IN_CLIENT_SECRET.
secretName: veranda
# The files that `config` names, such as a git token: [{secretName: veranda-git, mountPath: /etc/veranda-git}]
secretMounts: []
# More variables, as in a container: [{name: HTTPS_PROXY, value: …}]
env: []

# For the host name of config.publicUrl.
ingress:
  enabled: false
  className: ""
  annotations: {}
  # Leave it empty only if TLS ends before the ingress controller, or that has a certificate of its own.
  tlsSecretName: ""

# Connects the cluster that Veranda runs in, under the name `here`. Without it, Veranda has no token and no rights.
clusterAccess:
  enabled: false
  # Where Porch's repositories and revisions are.
  porchNamespace: default
  # Whom Veranda may act as. Whoever holds its token has their rights, so they are named one by one.
  users: []
  groups: []

resources:
  requests:
    cpu: 250m
    memory: 768Mi
    ephemeral-storage: 1Gi
  limits:
    cpu: "2"
    memory: 2Gi
    ephemeral-storage: 12Gi

podAnnotations: {}
nodeSelector: {}
tolerations: []
