apiVersion: example.org/v1
kind: NodePool
metadata:
  name: workers
spec:
  managementPolicies: [Observe, Create, Update, Delete]
  forProvider: {minSize: 1, maxSize: 9}
  initProvider: {desiredSize: 3}
