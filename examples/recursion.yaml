# Each XBucket composes another XBucket with this same Composition.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: endless
spec:
  compositeTypeRef:
    apiVersion: example.org/v1
    kind: XBucket
  resources:
  - name: replica
    base:
      apiVersion: example.org/v1
      kind: XBucket
      spec:
        compositionRef:
          name: endless
