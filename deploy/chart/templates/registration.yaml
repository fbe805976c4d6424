{{- if .Values.registration.enabled }}
{{- $config := .Values.config | default dict }}
{{- $resolver := "managed.crossplane.io/api-simple-reference-resolver" }}
{{- $resolverMode := dig "rules" "resolver-pruning" "repair" $config | toString }}
{{- $resolverGroups := dig "resolver" "apiGroups" list $config | default (list "*") }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "trimtab.registrationMetadata" . | nindent 2 }}
webhooks:
{{ include "trimtab.commonEntries" (list . "/mutate") }}
{{ include "trimtab.entry" (list . "/mutate" "targets" "Ignore") }}
  rules:
    - apiGroups: ["*"]
      apiVersions: ["*"]
      resources: ["*"]
      operations: [CREATE, UPDATE]
  objectSelector:
    matchExpressions:
      - key: trimtab.dev/prune
        operator: Exists
{{- if not (has $resolverMode (list "off" "false")) }}
{{ include "trimtab.entry" (list . "/mutate" "resolver" .Values.registration.failurePolicy.resolver) }}
{{- include "trimtab.resolverMatch" (list $resolverGroups $resolver) }}
{{- end }}
{{- with dig "relay" "apiGroups" list $config }}
{{ include "trimtab.entry" (list $ "/mutate" "relay" "Ignore") }}
  rules:
    - apiGroups: {{ toJson . }}
      apiVersions: ["*"]
      resources: ["*", "*/status"]
      operations: [UPDATE]
  matchConditions:
    {{- include "trimtab.notDeleting" . | nindent 4 }}
    - name: parks-or-delivers
      expression: >-
        has(request.subResource) && request.subResource == 'status'
        ? ({{ include "trimtab.byManager" "apiextensions.crossplane.io/composite" }}) || ({{ include "trimtab.hasParked" "object" }})
        : {{ include "trimtab.hasParked" "oldObject" }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "trimtab.registrationMetadata" . | nindent 2 }}
webhooks:
{{ include "trimtab.commonEntries" (list . "/validate") }}
{{- if eq $resolverMode "deny" }}
{{ include "trimtab.entry" (list . "/validate" "resolver" .Values.registration.failurePolicy.resolver) }}
{{- include "trimtab.resolverMatch" (list $resolverGroups $resolver) }}
{{- end }}
{{- with dig "referenceLoop" "apiGroups" list $config }}
{{ include "trimtab.entry" (list $ "/validate" "managed" "Ignore") }}
  rules:
    - apiGroups: {{ toJson . }}
      apiVersions: ["*"]
      resources: ["*"]
      operations: [CREATE, UPDATE]
  matchConditions:
    {{- include "trimtab.notDeleting" . | nindent 4 }}
    - name: managed-and-changed
      expression: >-
        has(object.spec) && (has(object.spec.forProvider) || has(object.spec.initProvider)) &&
        (request.operation != 'UPDATE' || !has(oldObject.spec) || object.spec != oldObject.spec)
{{- end }}
{{- end }}
