apiVersion: apps/v1
kind: Deployment
metadata:
  name: veranda
  namespace: veranda # kpt-set: ${namespace}
spec:
  replicas: 2 # kpt-set: ${replicas}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: veranda
  template:
    metadata:
      labels:
        app.kubernetes.io/name: veranda
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      serviceAccountName: veranda
      automountServiceAccountToken: false # kpt-set: ${mount-token}
      enableServiceLinks: false
      # The pause below, `shutdownSeconds`, and time to stop bulk jobs.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: veranda
      containers:
        - name: veranda
          image: registry.example.com/veranda:0.1.0 # kpt-set: ${image}
          ports:
            - name: http
              containerPort: 7070
            - name: metrics
              containerPort: 9090
          env:
            - name: VERANDA_CONFIG
              value: /etc/veranda/config.yaml
            - name: VERANDA_PUBLIC_URL
              value: https://veranda.example.com # kpt-set: ${public-url}
            - name: VERANDA_CONTROL_URL
              value: https://git.example.com/platform/veranda-control.git # kpt-set: ${control-url}
            - name: VERANDA_SIGN_IN_ISSUER
              value: https://id.example.com # kpt-set: ${issuer}
            - name: VERANDA_SIGN_IN_CLIENT_ID
              value: "veranda" # kpt-set: ${client-id}
          # You create this Secret and veranda-git, so that they stay out of git.
          envFrom:
            - secretRef:
                name: veranda
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Requests keep arriving until every proxy has heard that the pod is leaving.
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            requests:
              cpu: 250m
              memory: 768Mi
              ephemeral-storage: 1Gi
            limits:
              cpu: "2"
              memory: 2Gi
              ephemeral-storage: 12Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /etc/veranda
              readOnly: true
            - name: git
              mountPath: /etc/veranda-git
              readOnly: true
            - name: cache
              mountPath: /data
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: config
          configMap:
            name: veranda
        - name: git
          secret:
            secretName: veranda-git
        - name: cache
          emptyDir: {}
        - name: scratch
          emptyDir: {}
