# Pipeline mode ignores spec.environment.patches, so status.region is never set.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: buckets
spec:
  compositeTypeRef:
    apiVersion: example.org/v1
    kind: XBucket
  environment:
    environmentConfigs:
    - type: Reference
      ref:
        name: platform
    patches:
    - type: ToCompositeFieldPath
      fromFieldPath: region
      toFieldPath: status.region
  mode: Pipeline
  pipeline:
  - step: render
    functionRef:
      name: function-patch-and-transform
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: bucket
        base:
          apiVersion: example.org/v1
          kind: Bucket
