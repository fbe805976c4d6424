apiVersion: v1
kind: Namespace
metadata:
  name: team
  labels: {trimtab.dev/prune: 'true'}
  annotations:
    old: value
    kubectl.kubernetes.io/last-applied-configuration: '{"metadata":{"annotations":{"trimtab.dev/prune-annotations":"[\"old\"]"}}}'
