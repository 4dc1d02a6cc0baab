# It has no rights. The package cluster-access grants what connecting to this cluster needs.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: veranda
  namespace: veranda # kpt-set: ${namespace}
