image:
  # No image is published: build and push one with `make image`.
  repository: trimtab
  # Defaults to the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Runs the image once before anything is installed, so that an image which
# cannot start leaves no fail-closed registration behind.
preflight:
  enabled: true
  timeoutSeconds: 120

# The config file. See docs/configuration.md.
config: {}

registration:
  # false removes both webhook configurations and leaves the server running.
  enabled: true
  timeoutSeconds: 5
  annotations: {}
  failurePolicy:
    # Writes that change a Composition's spec. With Ignore, an outage drops moved patches.
    compositions: Fail
    # Writes of Objects, which are on the provider's reconcile path.
    objects: Ignore
    # The reference resolver's own writes. Only Fail protects atomic lists during an outage.
    resolver: Ignore

certificate:
  # selfSigned, certManager, or secret (a kubernetes.io/tls Secret of yours).
  source: selfSigned
  secretName: ""
  # With source secret: the CA that signed it, as PEM.
  caBundle: ""
  certManager:
    caDuration: 87600h
    duration: 720h
    renewBefore: 240h

replicas: 2
# Private GKE control planes reach only 443 and 10250 by default.
port: 9443
healthPort: 8081
metricsPort: 8080
# For a control plane that cannot reach pod addresses, such as EKS with another CNI.
hostNetwork: false

logLevel: info
shutdownDelaySeconds: 10
auditInterval: 30m
# Also repair stored Compositions that nobody writes. This wakes their ignored patches.
revisitCompositions: false

resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 512Mi
# null lets OpenShift choose.
runAsUser: 65532
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
podAnnotations: {}
podLabels: {}

podDisruptionBudget:
  enabled: true

networkPolicy:
  enabled: false
  # Who may call the webhook and read the metrics. Empty means anyone.
  webhookFrom: []
  metricsFrom: []

serviceMonitor:
  enabled: false
  labels: {}
alerts:
  enabled: false
  labels: {}
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# Renders the Namespace too, as install.yaml does. With Helm, use --create-namespace.
createNamespace: false
