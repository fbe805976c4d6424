package rules

// A CompositionFact describes a Composition, without the values in its bases.
type CompositionFact struct {
	Name   string
	Labels map[string]string
	XR     GroupKind
	// Children are the resources that each of its XRs composes.
	Children []Child
	// Relayed are the XR's labels and annotations that its patches name and
	// that can be written without starting a loop.
	Relayed []MetadataKey
}

// A Child is a composed resource, which may be an XR itself.
type Child struct {
	Template string
	Kind     GroupKind
	// Legacy is how it selects a Composition under spec, and Modern under spec.crossplane.
	Legacy, Modern Selection
	// Doubt says why it might not be composed after all.
	Doubt string
}

// A Selection is how an XR asks for its Composition.
type Selection struct {
	Composition string
	HasSelector bool
	Labels      map[string]string
	// Patched is set if a patch can change the choice.
	Patched bool
	// Pinned is set if it may run an older revision.
	Pinned bool
}

// A MetadataKey names one label or annotation.
type MetadataKey struct {
	// Section is "labels" or "annotations".
	Section, Key string
}
