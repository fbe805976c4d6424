# The XR's status feeds the bucket's name, and the name feeds the status.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: growing-name
spec:
  compositeTypeRef:
    apiVersion: example.org/v1
    kind: XBucket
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
          spec:
            name: a
        patches:
        - type: FromCompositeFieldPath
          fromFieldPath: status.name
          toFieldPath: spec.name
          transforms:
          - type: string
            string:
              type: Format
              fmt: '%s-x'
        - type: ToCompositeFieldPath
          fromFieldPath: spec.name
          toFieldPath: status.name
