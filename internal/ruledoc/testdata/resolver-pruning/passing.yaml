apiVersion: example.org/v1
kind: Instance
metadata:
  name: web
  managedFields:
  - manager: managed.crossplane.io/api-simple-reference-resolver
    operation: Apply
    fieldsV1: {f:spec: {f:forProvider: {f:vpcId: {}}}}
spec:
  forProvider: {vpcId: vpc-1}
---
# field manager: managed.crossplane.io/api-simple-reference-resolver
apiVersion: example.org/v1
kind: Instance
metadata:
  name: web
  managedFields:
  - manager: managed.crossplane.io/api-simple-reference-resolver
    operation: Apply
    fieldsV1: {f:spec: {f:forProvider: {f:vpcId: {}}}}
spec:
  forProvider: {vpcId: vpc-2}
