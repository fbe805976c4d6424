# The same Object without the label trial. A merge patch alone would leave it on the Namespace.
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: team-a
spec:
  forProvider:
    manifest:
      apiVersion: v1
      kind: Namespace
      metadata:
        labels:
          team: a
