apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: buckets
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: XBucket}
  resources:
  - name: database
    base: {apiVersion: example.org/v1, kind: Database, metadata: {name: main}}
  - name: settings
    base:
      apiVersion: kubernetes.crossplane.io/v1alpha2
      kind: Object
      spec:
        forProvider:
          manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default}}
        references:
        - dependsOn: {apiVersion: example.org/v1, kind: Database, name: main}
