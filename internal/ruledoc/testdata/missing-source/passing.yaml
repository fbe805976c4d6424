apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: first
spec:
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: first, namespace: default}
      data: {a: "1"}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: second
spec:
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: second, namespace: default}
      data: {a: "1"}
  references:
  - dependsOn: {name: first}
