{{- define "trimtab.registrationMetadata" -}}
name: {{ include "trimtab.name" . }}
labels:
  {{- include "trimtab.selector" . | nindent 2 }}
  app.kubernetes.io/component: registration
annotations:
  trimtab.dev/certificate-secret: {{ .Release.Namespace }}/{{ include "trimtab.secretName" . }}
  {{- if eq .Values.certificate.source "certManager" }}
  cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ include "trimtab.name" . }}
  {{- end }}
  {{- with .Values.registration.annotations }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* The start of an entry. Takes the root, the path, a name and a failure policy. */}}
{{- define "trimtab.entry" -}}
{{- $root := index . 0 -}}
- name: {{ index . 2 }}.trimtab.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: {{ index . 3 }}
  timeoutSeconds: {{ $root.Values.registration.timeoutSeconds }}
  {{- if eq (index . 1) "/mutate" }}
  reinvocationPolicy: IfNeeded
  {{- end }}
  clientConfig:
    service:
      name: {{ include "trimtab.name" $root }}
      namespace: {{ $root.Release.Namespace }}
      path: {{ index . 1 }}
    {{- if and (eq $root.Values.certificate.source "secret") $root.Values.certificate.caBundle }}
    caBundle: {{ b64enc $root.Values.certificate.caBundle }}
    {{- end }}
{{- end }}

{{- define "trimtab.notDeleting" -}}
- name: not-deleting
  expression: "!has(object.metadata) || !has(object.metadata.deletionTimestamp)"
{{- end }}

{{/* The entries that both configurations have. Takes the root and the path. */}}
{{- define "trimtab.commonEntries" -}}
{{- $root := index . 0 -}}
{{- $policies := $root.Values.registration.failurePolicy -}}
{{- $sameSpec := "request.operation == 'UPDATE' && has(object.spec) && has(oldObject.spec) && object.spec == oldObject.spec" -}}
{{- /* The open entry comes first, so that a repaired re-apply is not reviewed twice. */ -}}
{{ include "trimtab.entry" (concat . (list "unchanged-compositions" "Ignore")) }}
  rules:
    - apiGroups: [apiextensions.crossplane.io]
      apiVersions: ["*"]
      resources: [compositions]
      operations: [UPDATE]
  matchConditions:
    {{- include "trimtab.notDeleting" . | nindent 4 }}
    - name: same-spec
      expression: {{ quote $sameSpec }}
{{ include "trimtab.entry" (concat . (list "compositions" $policies.compositions)) }}
  rules:
    - apiGroups: [apiextensions.crossplane.io]
      apiVersions: ["*"]
      resources: [compositions]
      operations: [CREATE, UPDATE]
  matchConditions:
    {{- include "trimtab.notDeleting" . | nindent 4 }}
    - name: spec-changed
      expression: {{ printf "!(%s)" $sameSpec | quote }}
{{ include "trimtab.entry" (concat . (list "objects" $policies.objects)) }}
  rules:
    - apiGroups: [kubernetes.crossplane.io, kubernetes.m.crossplane.io]
      apiVersions: ["*"]
      resources: [objects]
      operations: [CREATE, UPDATE]
  matchConditions:
    {{- include "trimtab.notDeleting" . | nindent 4 }}
    {{- if eq $policies.objects "Fail" }}
    - name: same-finalizers
      expression: >-
        request.operation != 'UPDATE' ||
        (has(object.metadata.finalizers) ? object.metadata.finalizers : []) ==
        (has(oldObject.metadata.finalizers) ? oldObject.metadata.finalizers : [])
    {{- end }}
{{- end }}

{{/* A bare request.options.fieldManager is an error for a write that names no manager. */}}
{{- define "trimtab.byManager" -}}
has(request.options) && has(request.options.fieldManager) && request.options.fieldManager == '{{ . }}'
{{- end }}

{{- define "trimtab.hasParked" -}}
has({{ . }}.status) && has({{ . }}.status.conditions) && {{ . }}.status.conditions.exists(c, has(c.type) && c.type == 'TrimtabRelay')
{{- end }}

{{/* Takes the API groups and the resolver's field manager. */}}
{{- define "trimtab.resolverMatch" }}
  rules:
    - apiGroups: {{ toJson (index . 0) }}
      apiVersions: ["*"]
      resources: ["*"]
      operations: [UPDATE]
  matchConditions:
    - name: by-the-resolver
      expression: {{ include "trimtab.byManager" (index . 1) | quote }}
{{- end }}
