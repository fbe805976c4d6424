{{- $name := include "trimtab.name" . }}
{{- $selfSigned := eq .Values.certificate.source "selfSigned" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "trimtab.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      {{- if .Values.hostNetwork }}
      # A surge pod would wait for a node whose ports are free.
      maxUnavailable: 1
      maxSurge: 0
      {{- else }}
      maxUnavailable: 0
      maxSurge: 1
      {{- end }}
  selector:
    matchLabels:
      {{- include "trimtab.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "trimtab.selector" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        checksum/config: {{ toYaml .Values.config | sha256sum }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 20 }}
      {{- include "trimtab.pod" . | nindent 6 }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "trimtab.selector" $ | nindent 14 }}
        {{- end }}
      containers:
        - {{ include "trimtab.container" . | indent 10 | trim }}
          args:
            - serve
            - --listen=:{{ .Values.port }}
            - --health-listen=:{{ .Values.healthPort }}
            - --metrics-listen=:{{ .Values.metricsPort }}
            - --cert-dir=/var/run/trimtab/certs
            - --config=/etc/trimtab/config.yaml
            - --name={{ $name }}
            - --namespace={{ .Release.Namespace }}
            - --log-level={{ .Values.logLevel }}
            - --shutdown-delay={{ .Values.shutdownDelaySeconds }}s
            - --audit-interval={{ .Values.auditInterval }}
            {{- if $selfSigned }}
            - --self-signed-secret={{ include "trimtab.secretName" . }}
            {{- end }}
            {{- if .Values.revisitCompositions }}
            - --revisit-compositions
            {{- end }}
          ports:
            - {name: webhook, containerPort: {{ .Values.port }}}
            - {name: health, containerPort: {{ .Values.healthPort }}}
            - {name: metrics, containerPort: {{ .Values.metricsPort }}}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 2
          volumeMounts:
            - {name: config, mountPath: /etc/trimtab, readOnly: true}
            - {name: certs, mountPath: /var/run/trimtab/certs, readOnly: {{ not $selfSigned }}}
      volumes:
        - name: config
          configMap:
            name: {{ $name }}
        - name: certs
          {{- if $selfSigned }}
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
          {{- else }}
          secret:
            secretName: {{ include "trimtab.secretName" . }}
          {{- end }}
