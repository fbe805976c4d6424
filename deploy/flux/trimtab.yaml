# Installs Trimtab from your copy of this repository. Kustomizations need no change.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: trimtab
  namespace: flux-system
spec:
  url: https://git.example/platform/trimtab.git
  ref: {branch: main}
  interval: 1h
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: trimtab
  namespace: flux-system
spec:
  interval: 1h
  releaseName: trimtab
  targetNamespace: trimtab-system
  install:
    createNamespace: true
    # Uninstalls, and so unregisters, if the pods do not become ready.
    remediation: {retries: 1, remediateLastFailure: true}
  chart:
    spec:
      chart: deploy/chart
      sourceRef: {kind: GitRepository, name: trimtab}
  values:
    image: {repository: registry.example/trimtab, tag: v0.1.0}
