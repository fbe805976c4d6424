{{- if .Values.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace }}
  {{- if not .Values.hostNetwork }}
  labels:
    pod-security.kubernetes.io/enforce: restricted
  {{- end }}
{{- end }}
