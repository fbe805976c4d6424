# Crossplane 1.17
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
    name: buckets
    labels: {app.kubernetes.io/managed-by: Helm}
spec:
    compositeTypeRef: {apiVersion: example.org/v1, kind: XBucket}
    environment:
        environmentConfigs:
          - ref: {name: "platform"}   # shared by every team

        patches:
          # The region comes from the platform.
          - type: 'ToCompositeFieldPath'
            fromFieldPath: region
            toFieldPath: status.region
          - fromFieldPath: spec.team  # no type
            toFieldPath: team
            transforms:
              - type: string
                string:
                    fmt: "team-%s"
    mode: Pipeline
    pipeline:
      - step: render
        functionRef: {name: function-patch-and-transform}
        input:
            apiVersion: pt.fn.crossplane.io/v1beta1
            kind: Resources
            resources:
              - name: bucket
                base: &bucket {apiVersion: example.org/v1, kind: Bucket, spec: {versioned: on}}
              - name: copy
                base: *bucket
                patches:
                  - fromFieldPath: spec.size
                    transforms: [{type: math, math: {multiply: 2}}]
---
# Not Trimtab's business.
apiVersion: v1
kind:    ConfigMap
