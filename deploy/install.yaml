---
# Source: trimtab/templates/namespace.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: trimtab-system
  labels:
    pod-security.kubernetes.io/enforce: restricted

---
# Source: trimtab/templates/pdb.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: trimtab
  namespace: trimtab-system
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: trimtab
      app.kubernetes.io/instance: trimtab

---
# Source: trimtab/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: trimtab
  namespace: trimtab-system
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
---
# Source: trimtab/templates/certificate.yaml
# The server fills this in.
apiVersion: v1
kind: Secret
metadata:
  name: trimtab-self-signed
  namespace: trimtab-system
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab

---
# Source: trimtab/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: trimtab
  namespace: trimtab-system
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
data:
  config.yaml: |
    {}

---
# Source: trimtab/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trimtab
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: [apiextensions.crossplane.io]
    resources: [compositeresourcedefinitions, compositions]
    verbs: [list, watch]
  - apiGroups: [pkg.crossplane.io]
    resources: [functions]
    verbs: [list, watch]
  - apiGroups: [kubernetes.crossplane.io, kubernetes.m.crossplane.io]
    resources: [providerconfigs, clusterproviderconfigs]
    verbs: [list, watch]
  - apiGroups: [kubernetes.crossplane.io, kubernetes.m.crossplane.io]
    resources: [objects]
    verbs: [get, list, watch, patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [trimtab]
    verbs: [update]
---
# Source: trimtab/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trimtab
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: trimtab}
subjects:
  - {kind: ServiceAccount, name: trimtab, namespace: trimtab-system}
---
# Source: trimtab/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trimtab
  namespace: trimtab-system
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [trimtab]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [trimtab-self-signed]
    verbs: [update]
---
# Source: trimtab/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trimtab
  namespace: trimtab-system
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: trimtab}
subjects:
  - {kind: ServiceAccount, name: trimtab, namespace: trimtab-system}

---
# Source: trimtab/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: trimtab
  namespace: trimtab-system
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
spec:
  selector:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: metrics, port: 8080, targetPort: metrics}

---
# Source: trimtab/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: trimtab
  namespace: trimtab-system
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: trimtab
      app.kubernetes.io/instance: trimtab
  template:
    metadata:
      labels:
        app.kubernetes.io/name: trimtab
        app.kubernetes.io/instance: trimtab
      annotations:
        checksum/config: 44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a
    spec:
      serviceAccountName: trimtab
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: trimtab
              app.kubernetes.io/instance: trimtab
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: trimtab
              app.kubernetes.io/instance: trimtab
      containers:
        - name: trimtab
          image: "trimtab:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 128Mi
          args:
            - serve
            - --listen=:9443
            - --health-listen=:8081
            - --metrics-listen=:8080
            - --cert-dir=/var/run/trimtab/certs
            - --config=/etc/trimtab/config.yaml
            - --name=trimtab
            - --namespace=trimtab-system
            - --log-level=info
            - --shutdown-delay=10s
            - --audit-interval=30m
            - --self-signed-secret=trimtab-self-signed
          ports:
            - {name: webhook, containerPort: 9443}
            - {name: health, containerPort: 8081}
            - {name: metrics, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 2
          volumeMounts:
            - {name: config, mountPath: /etc/trimtab, readOnly: true}
            - {name: certs, mountPath: /var/run/trimtab/certs, readOnly: false}
      volumes:
        - name: config
          configMap:
            name: trimtab
        - name: certs
          emptyDir: {medium: Memory, sizeLimit: 1Mi}

---
# Source: trimtab/templates/registration.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: trimtab
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/component: registration
  annotations:
    trimtab.dev/certificate-secret: trimtab-system/trimtab-self-signed
webhooks:
- name: unchanged-compositions.trimtab.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 5
  reinvocationPolicy: IfNeeded
  clientConfig:
    service:
      name: trimtab
      namespace: trimtab-system
      path: /mutate
  rules:
    - apiGroups: [apiextensions.crossplane.io]
      apiVersions: ["*"]
      resources: [compositions]
      operations: [UPDATE]
  matchConditions:
    - name: not-deleting
      expression: "!has(object.metadata) || !has(object.metadata.deletionTimestamp)"
    - name: same-spec
      expression: "request.operation == 'UPDATE' && has(object.spec) && has(oldObject.spec) && object.spec == oldObject.spec"
- name: compositions.trimtab.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  timeoutSeconds: 5
  reinvocationPolicy: IfNeeded
  clientConfig:
    service:
      name: trimtab
      namespace: trimtab-system
      path: /mutate
  rules:
    - apiGroups: [apiextensions.crossplane.io]
      apiVersions: ["*"]
      resources: [compositions]
      operations: [CREATE, UPDATE]
  matchConditions:
    - name: not-deleting
      expression: "!has(object.metadata) || !has(object.metadata.deletionTimestamp)"
    - name: spec-changed
      expression: "!(request.operation == 'UPDATE' && has(object.spec) && has(oldObject.spec) && object.spec == oldObject.spec)"
- name: objects.trimtab.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 5
  reinvocationPolicy: IfNeeded
  clientConfig:
    service:
      name: trimtab
      namespace: trimtab-system
      path: /mutate
  rules:
    - apiGroups: [kubernetes.crossplane.io, kubernetes.m.crossplane.io]
      apiVersions: ["*"]
      resources: [objects]
      operations: [CREATE, UPDATE]
  matchConditions:
    - name: not-deleting
      expression: "!has(object.metadata) || !has(object.metadata.deletionTimestamp)"
- name: targets.trimtab.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 5
  reinvocationPolicy: IfNeeded
  clientConfig:
    service:
      name: trimtab
      namespace: trimtab-system
      path: /mutate
  rules:
    - apiGroups: ["*"]
      apiVersions: ["*"]
      resources: ["*"]
      operations: [CREATE, UPDATE]
  objectSelector:
    matchExpressions:
      - key: trimtab.dev/prune
        operator: Exists
- name: resolver.trimtab.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 5
  reinvocationPolicy: IfNeeded
  clientConfig:
    service:
      name: trimtab
      namespace: trimtab-system
      path: /mutate
  rules:
    - apiGroups: ["*"]
      apiVersions: ["*"]
      resources: ["*"]
      operations: [UPDATE]
  matchConditions:
    - name: by-the-resolver
      expression: "has(request.options) && has(request.options.fieldManager) && request.options.fieldManager == 'managed.crossplane.io/api-simple-reference-resolver'"
---
# Source: trimtab/templates/registration.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: trimtab
  labels:
    app.kubernetes.io/name: trimtab
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/component: registration
  annotations:
    trimtab.dev/certificate-secret: trimtab-system/trimtab-self-signed
webhooks:
- name: unchanged-compositions.trimtab.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 5
  clientConfig:
    service:
      name: trimtab
      namespace: trimtab-system
      path: /validate
  rules:
    - apiGroups: [apiextensions.crossplane.io]
      apiVersions: ["*"]
      resources: [compositions]
      operations: [UPDATE]
  matchConditions:
    - name: not-deleting
      expression: "!has(object.metadata) || !has(object.metadata.deletionTimestamp)"
    - name: same-spec
      expression: "request.operation == 'UPDATE' && has(object.spec) && has(oldObject.spec) && object.spec == oldObject.spec"
- name: compositions.trimtab.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  timeoutSeconds: 5
  clientConfig:
    service:
      name: trimtab
      namespace: trimtab-system
      path: /validate
  rules:
    - apiGroups: [apiextensions.crossplane.io]
      apiVersions: ["*"]
      resources: [compositions]
      operations: [CREATE, UPDATE]
  matchConditions:
    - name: not-deleting
      expression: "!has(object.metadata) || !has(object.metadata.deletionTimestamp)"
    - name: spec-changed
      expression: "!(request.operation == 'UPDATE' && has(object.spec) && has(oldObject.spec) && object.spec == oldObject.spec)"
- name: objects.trimtab.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  timeoutSeconds: 5
  clientConfig:
    service:
      name: trimtab
      namespace: trimtab-system
      path: /validate
  rules:
    - apiGroups: [kubernetes.crossplane.io, kubernetes.m.crossplane.io]
      apiVersions: ["*"]
      resources: [objects]
      operations: [CREATE, UPDATE]
  matchConditions:
    - name: not-deleting
      expression: "!has(object.metadata) || !has(object.metadata.deletionTimestamp)"
