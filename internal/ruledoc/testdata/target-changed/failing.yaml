apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: settings
  finalizers: [finalizer.managedresource.crossplane.io]
spec:
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: settings, namespace: default}
      data: {a: "1"}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: settings
  finalizers: [finalizer.managedresource.crossplane.io]
spec:
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: options, namespace: default}
      data: {a: "1"}
