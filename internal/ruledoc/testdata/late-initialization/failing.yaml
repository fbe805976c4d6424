apiVersion: example.org/v1
kind: NodePool
metadata:
  name: workers
spec:
  forProvider: {minSize: 1, maxSize: 9}
  initProvider: {desiredSize: 3}
