package rules

// A Presence is what is known about a thing's existence.
type Presence uint8

// The answers. What is Unknown never leads to a denial.
const (
	Unknown Presence = iota
	Absent
	Present
)

// Facts tell a rule about other objects. They never block. What they return is
// shared, must not be changed, and is nil unless Present.
type Facts interface {
	Function(name string) (*FunctionFact, Presence)
	XRD(kind GroupKind) (*XRDFact, Presence)
	CRD(kind GroupKind) (*CRDFact, Presence)
	ProviderConfig(ref Ref) (*ProviderConfigFact, Presence)
	Composition(name string) (*CompositionFact, Presence)
	// CompositionsOf returns an XR kind's Compositions by name, and whether these are all.
	CompositionsOf(kind GroupKind) (found []*CompositionFact, all bool)
	Object(ref Ref) (*ObjectFact, Presence)
	// ObjectsTargeting returns the known Objects whose manifest names the
	// target, in any cluster, sorted by namespace and name.
	ObjectsTargeting(target Ref) []*ObjectFact
}

// A FunctionFact describes an installed Function.
type FunctionFact struct {
	// Package is its OCI reference.
	Package string
}

// A ProviderConfigFact describes a provider-kubernetes ProviderConfig.
type ProviderConfigFact struct {
	// InjectedIdentity is set if it is sure to point at this cluster.
	InjectedIdentity bool
}

type noFacts struct{}

func (noFacts) Function(string) (*FunctionFact, Presence)           { return nil, Unknown }
func (noFacts) XRD(GroupKind) (*XRDFact, Presence)                  { return nil, Unknown }
func (noFacts) CRD(GroupKind) (*CRDFact, Presence)                  { return nil, Unknown }
func (noFacts) ProviderConfig(Ref) (*ProviderConfigFact, Presence)  { return nil, Unknown }
func (noFacts) Composition(string) (*CompositionFact, Presence)     { return nil, Unknown }
func (noFacts) CompositionsOf(GroupKind) ([]*CompositionFact, bool) { return nil, false }
func (noFacts) Object(Ref) (*ObjectFact, Presence)                  { return nil, Unknown }
func (noFacts) ObjectsTargeting(Ref) []*ObjectFact                  { return nil }
