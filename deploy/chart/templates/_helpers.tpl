{{- define "trimtab.name" -}}
{{ ternary .Release.Name (printf "%s-trimtab" .Release.Name) (contains "trimtab" .Release.Name) | trunc 50 | trimSuffix "-" }}
{{- end }}

{{- define "trimtab.selector" -}}
app.kubernetes.io/name: trimtab
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "trimtab.metadata" -}}
name: {{ include "trimtab.name" . }}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "trimtab.selector" . | nindent 2 }}
{{- end }}

{{- define "trimtab.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{- define "trimtab.secretName" -}}
{{- if eq .Values.certificate.source "secret" -}}
{{ required "certificate.secretName is needed when certificate.source is secret" .Values.certificate.secretName }}
{{- else if eq .Values.certificate.source "certManager" -}}
{{ include "trimtab.name" . }}-tls
{{- else -}}
{{ include "trimtab.name" . }}-self-signed
{{- end }}
{{- end }}

{{/* What the server's pods and the preflight's have in common. */}}
{{- define "trimtab.pod" -}}
securityContext:
  runAsNonRoot: true
  {{- with .Values.runAsUser }}
  runAsUser: {{ int64 . }}
  runAsGroup: {{ int64 . }}
  {{- end }}
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . }}
  {{- end }}
{{- end }}
{{- if .Values.hostNetwork }}
hostNetwork: true
{{- end }}
{{- range $field := list "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with get $.Values $field }}
{{ toYaml (dict $field .) }}
{{- end }}
{{- end }}
{{- end }}

{{- define "trimtab.container" -}}
name: trimtab
image: {{ include "trimtab.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
resources:
  {{- toYaml .Values.resources | nindent 2 }}
{{- end }}
