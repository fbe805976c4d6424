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
      data: {a: "1", b: "2"}
status:
  atProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: settings
        namespace: default
        annotations:
          kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"1","b":"2"}}'
      data: {a: "1", b: "2"}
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
      metadata: {name: settings, namespace: default}
      data: {a: "1"}
