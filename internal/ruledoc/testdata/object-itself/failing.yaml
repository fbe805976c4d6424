apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: default
spec:
  credentials: {source: InjectedIdentity}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: settings
spec:
  forProvider:
    manifest:
      apiVersion: kubernetes.crossplane.io/v1alpha2
      kind: Object
      metadata:
        name: settings
        labels: {team: a}
