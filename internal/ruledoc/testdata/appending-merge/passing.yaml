apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: buckets
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: XBucket}
  resources:
  - name: bucket
    base: {apiVersion: example.org/v1, kind: Bucket, spec: {cors: {origins: [a]}}}
    patches:
    - fromFieldPath: spec.cors.origins
      toFieldPath: spec.cors.origins
      policy:
        mergeOptions: {appendSlice: true}
