{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "trimtab.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "trimtab.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: health}]
    {{- range $port := list "webhook" "metrics" }}
    - ports: [{port: {{ $port }}}]
      {{- with get $.Values.networkPolicy (printf "%sFrom" $port) }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
