{{- $name := include "trimtab.name" . }}
{{- if eq .Values.certificate.source "selfSigned" }}
# The server fills this in.
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "trimtab.secretName" . }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "trimtab.selector" . | nindent 4 }}
{{- else if eq .Values.certificate.source "certManager" }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  namespace: {{ .Release.Namespace }}
spec:
  selfSigned: {}
---
# A CA of its own keeps the API server's bundle the same when the leaf is renewed.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ .Release.Namespace }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  secretName: {{ $name }}-ca
  duration: {{ .Values.certificate.certManager.caDuration }}
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: {{ $name }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "trimtab.metadata" . | nindent 2 }}
spec:
  ca:
    secretName: {{ $name }}-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "trimtab.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "trimtab.secretName" . }}
  dnsNames: [{{ $name }}.{{ .Release.Namespace }}.svc]
  usages: [server auth, digital signature]
  duration: {{ .Values.certificate.certManager.duration }}
  renewBefore: {{ .Values.certificate.certManager.renewBefore }}
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef: {kind: Issuer, name: {{ $name }}}
{{- else if not (or .Values.certificate.caBundle .Values.registration.annotations) }}
{{- fail "certificate.caBundle is needed when certificate.source is secret, unless registration.annotations has a CA injector do it" }}
{{- end }}
