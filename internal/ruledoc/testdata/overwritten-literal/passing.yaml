apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: settings
spec:
  forProvider:
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: settings, namespace: default}
      data: {a: "1"}
  references:
  - patchesFrom: {name: database, fieldPath: metadata.uid}
    toFieldPath: data.b
