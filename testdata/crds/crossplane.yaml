# The parts of Crossplane 1.17's API that Trimtab reads.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: compositions.apiextensions.crossplane.io
spec:
  group: apiextensions.crossplane.io
  scope: Cluster
  names: {kind: Composition, plural: compositions}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              compositeTypeRef: {type: object, x-kubernetes-preserve-unknown-fields: true}
              mode: {type: string, enum: [Resources, Pipeline], default: Resources}
              resources: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
              patchSets: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
              environment:
                type: object
                properties:
                  defaultData: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  environmentConfigs: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                  policy:
                    type: object
                    properties:
                      resolve: {type: string, enum: [Always, IfNotPresent]}
                      resolution: {type: string, default: Required}
                  patches:
                    type: array
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        type: {type: string, default: FromCompositeFieldPath}
              pipeline:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [step]
                items:
                  type: object
                  required: [step]
                  properties:
                    step: {type: string}
                    functionRef: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    input: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: compositeresourcedefinitions.apiextensions.crossplane.io
spec:
  group: apiextensions.crossplane.io
  scope: Cluster
  names: {kind: CompositeResourceDefinition, plural: compositeresourcedefinitions}
  versions:
  - name: v1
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
  name: environmentconfigs.apiextensions.crossplane.io
spec:
  group: apiextensions.crossplane.io
  scope: Cluster
  names: {kind: EnvironmentConfig, plural: environmentconfigs}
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
  name: functions.pkg.crossplane.io
spec:
  group: pkg.crossplane.io
  scope: Cluster
  names: {kind: Function, plural: functions}
  versions:
  - name: v1beta1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
