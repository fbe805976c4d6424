package rules

// An ObjectFact describes a provider-kubernetes Object by paths and hashes,
// never by its manifest's values.
type ObjectFact struct {
	Ref Ref
	// Target is what its manifest names, and Config the ProviderConfig that says where.
	Target, Config Ref
	// Updates is set if its policies let it change the target.
	Updates          bool
	Paused, Deleting bool
	// Observed is set once its status holds the target.
	Observed bool
	// ServerSide is set if the provider is seen to use server-side apply.
	ServerSide bool
	// Deployer is the same for Objects of one Kustomization, Application, release or XR.
	Deployer string
	Sources  []Source
	// Fields are the manifest's maps and values, sorted by Path.
	Fields []FieldDigest
	// Revisit is set while it may need a write that nobody else would make: it
	// holds a tombstone, or its target lacks a field that was sent.
	Revisit bool
}

// A Source is something that an Object refers to.
type Source struct {
	Ref Ref
	// Index is its place in spec.references.
	Index int
	// ReadsStatus is set if it needs the target that another Object has observed.
	ReadsStatus bool
	// CopiesVersion is set if it writes the source's resourceVersion to the target.
	CopiesVersion bool
}

// A FieldDigest stands for one field of a manifest.
type FieldDigest struct {
	Path, Value uint64
}
