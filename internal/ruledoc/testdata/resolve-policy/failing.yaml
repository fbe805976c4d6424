apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: buckets
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: XBucket}
  environment:
    environmentConfigs:
    - type: Selector
      selector:
        mode: Multiple
        matchLabels:
        - {key: team, valueFromFieldPath: spec.team}
  resources:
  - name: bucket
    base: {apiVersion: example.org/v1, kind: Bucket, spec: {name: a}}
