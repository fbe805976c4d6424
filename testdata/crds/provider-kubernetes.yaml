# The parts of provider-kubernetes's API that Trimtab reads. As there, the manifest is an
# embedded resource, so the API server turns a null label into "".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: objects.kubernetes.crossplane.io
spec:
  group: kubernetes.crossplane.io
  scope: Cluster
  names: {kind: Object, plural: objects}
  versions:
  - name: v1alpha1
    served: true
    storage: false
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              managementPolicy: {type: string}
              references: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
              forProvider:
                type: object
                properties:
                  manifest: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
  - name: v1alpha2
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              managementPolicies: {type: array, items: {type: string}, default: ["*"]}
              references: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
              forProvider:
                type: object
                properties:
                  manifest: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: providerconfigs.kubernetes.crossplane.io
spec:
  group: kubernetes.crossplane.io
  scope: Cluster
  names: {kind: ProviderConfig, plural: providerconfigs}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: objects.kubernetes.m.crossplane.io
spec:
  group: kubernetes.m.crossplane.io
  scope: Namespaced
  names: {kind: Object, plural: objects}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              managementPolicies: {type: array, items: {type: string}, default: ["*"]}
              references: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
              forProvider:
                type: object
                properties:
                  manifest: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterproviderconfigs.kubernetes.m.crossplane.io
spec:
  group: kubernetes.m.crossplane.io
  scope: Cluster
  names: {kind: ClusterProviderConfig, plural: clusterproviderconfigs}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
