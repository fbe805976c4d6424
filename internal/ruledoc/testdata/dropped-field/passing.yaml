apiVersion: kubernetes.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: default
spec:
  credentials: {source: InjectedIdentity}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.org
  generation: 2
spec:
  group: example.org
  names: {kind: Widget, plural: widgets}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: widget
spec:
  forProvider:
    manifest:
      apiVersion: example.org/v1
      kind: Widget
      spec: {size: 1, colour: red}
status:
  atProvider:
    manifest:
      apiVersion: example.org/v1
      kind: Widget
      metadata:
        name: widget
        annotations:
          kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"size":1,"colour":"red"}}'
      spec: {size: 1, colour: red}
---
apiVersion: kubernetes.crossplane.io/v1alpha2
kind: Object
metadata:
  name: widget
spec:
  forProvider:
    manifest:
      apiVersion: example.org/v1
      kind: Widget
      spec: {size: 1, colour: red}
