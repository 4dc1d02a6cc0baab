apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "veranda.metadata" . | nindent 2 }}
spec:
  replicas: {{ int .Values.replicas }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      {{- include "veranda.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "veranda.selector" . | nindent 8 }}
      {{- /* Settings are read at start, so a change to them must replace the pods. */}}
      {{- $checksum := dict "checksum/config" (include "veranda.config" . | sha256sum) }}
      {{- $scrape := dict "prometheus.io/scrape" "true" "prometheus.io/port" "9090" }}
      annotations:
        {{- merge $checksum (default dict .Values.podAnnotations) $scrape | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ quote .Release.Name }}
      automountServiceAccountToken: {{ default false .Values.clusterAccess.enabled }}
      enableServiceLinks: false
      {{- /* Also for the pause below, and to stop bulk jobs. */}}
      terminationGracePeriodSeconds: {{ add .Values.config.shutdownSeconds 25 }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" }}
      {{- with get $.Values $field }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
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
              {{- include "veranda.selector" . | nindent 14 }}
      containers:
        - name: veranda
          image: {{ printf "%s:%s" .Values.image.repository (default .Chart.AppVersion .Values.image.tag) | quote }}
          ports:
            - name: http
              containerPort: 7070
            - name: metrics
              containerPort: 9090
          env:
            - name: VERANDA_CONFIG
              value: /etc/veranda/config.yaml
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          envFrom:
            - secretRef:
                name: {{ quote .Values.secretName }}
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
            {{- /* Requests keep arriving until every proxy has heard that the pod is leaving. */}}
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            {{- default dict .Values.resources | toYaml | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /etc/veranda
              readOnly: true
            {{- range $at, $mount := .Values.secretMounts }}
            - name: secret-{{ $at }}
              mountPath: {{ quote $mount.mountPath }}
              readOnly: true
            {{- end }}
            - name: cache
              mountPath: /data
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: config
          configMap:
            name: {{ quote .Release.Name }}
        {{- range $at, $mount := .Values.secretMounts }}
        - name: secret-{{ $at }}
          secret:
            secretName: {{ quote $mount.secretName }}
        {{- end }}
        - name: cache
          emptyDir: {}
        - name: scratch
          emptyDir: {}
