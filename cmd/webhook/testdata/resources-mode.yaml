# Crossplane 1.20
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: buckets
spec:
  compositeTypeRef:
    apiVersion: example.org/v1
    kind: XBucket
  environment:
    defaultData:
      region: eu  # unless the platform says otherwise
    environmentConfigs:
    - ref:
        name: platform
    policy:
      resolve: Always
      resolution: Optional
    patches:
    # Resources can then use the team.
    - fromFieldPath: spec.team
      toFieldPath: team
  patchSets:
  - name: place
    patches:
    - type: FromEnvironmentFieldPath
      fromFieldPath: region
      toFieldPath: spec.region
  resources:
  # The bucket itself.
  - name: bucket
    base:
      apiVersion: example.org/v1
      kind: Bucket
      spec:
        policy: |
          # not a comment

          allow: all
    connectionDetails:
    - fromConnectionSecretKey: endpoint
    patches:
    - type: PatchSet
      patchSetName: place
