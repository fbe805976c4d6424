# Installs Trimtab from your copy of this repository.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: trimtab
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example/platform/trimtab.git
    targetRevision: main
    path: deploy/chart
    helm:
      valuesObject:
        image: {repository: registry.example/trimtab, tag: v0.1.0}
  destination:
    server: https://kubernetes.default.svc
    namespace: trimtab-system
  # The server fills these in.
  ignoreDifferences:
  - group: admissionregistration.k8s.io
    kind: MutatingWebhookConfiguration
    jqPathExpressions: [".webhooks[]?.clientConfig.caBundle"]
  - group: admissionregistration.k8s.io
    kind: ValidatingWebhookConfiguration
    jqPathExpressions: [".webhooks[]?.clientConfig.caBundle"]
  - kind: Secret
    name: trimtab-self-signed
    jsonPointers: [/data]
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, RespectIgnoreDifferences=true]
