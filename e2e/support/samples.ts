/** A small blueprint. Its pipeline sets the namespace from the package context and the replicas from a setter. */
export const WEB = {
  Kptfile: `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: web
  annotations:
    config.kubernetes.io/local-config: "true"
info:
  description: A web server # shown in lists
pipeline:
  mutators:
    - image: set-namespace:v0.4.1
      configPath: package-context.yaml
    - image: apply-setters:v0.2
      configPath: setters.yaml
`,
  'package-context.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: kptfile.kpt.dev
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  name: example
  region: north
`,
  'setters.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  tag: "1.0"
`,
  'deployment.yaml': `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: example
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: app
          image: example.com/web:1.0 # kpt-set: example.com/web:\${tag}
          resources:
            limits:
              memory: 256Mi
`,
  'service.yaml': `apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: example
spec:
  ports:
    - port: 80
`,
};

/** Defines the kind Cache in example.com/v1. */
export const CACHE_CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: caches.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Cache, plural: caches}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size]
              properties:
                size: {type: integer, description: "In gibibytes. ![a](/b.png)"}
                eviction: {type: string, enum: [oldest, rarest]}
                note: {type: string}
`;
