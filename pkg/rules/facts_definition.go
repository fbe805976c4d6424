package rules

// A CRDFact describes a CustomResourceDefinition. A cluster can hold thousands,
// so it keeps no schema.
type CRDFact struct {
	Kind       GroupKind
	UID        string
	Generation int64
	Namespaced bool
	// SpecFields are the fields of spec in any version, sorted.
	SpecFields []string
	// KeyedLists are the lists below spec that merge by key in some version,
	// sorted, with [*] for an item: spec.forProvider.rule[*].action. Every
	// other list of objects is atomic.
	KeyedLists []string
}

// An XRDFact describes a CompositeResourceDefinition.
type XRDFact struct {
	Kind GroupKind
	// Modern is set for a Crossplane 2 XR, which selects its Composition under
	// spec.crossplane.
	Modern              bool
	DefaultComposition  string
	EnforcedComposition string
	// Schemas holds the XR's schema by version.
	Schemas map[string]*Schema
}

// A Schema is the part of an OpenAPI schema that rules read.
type Schema struct {
	Type       string
	Properties map[string]*Schema
	// Element describes a list's items or a map's additional properties.
	Element *Schema
	// Open is set where unknown fields are kept.
	Open bool
	// Guaranteed is set for a field that is required or has a default.
	Guaranteed bool
	// Constrained is set where an enum, bound, pattern or CEL rule can refuse a value.
	Constrained bool
}

// At returns the schema of the field at path. It is Absent where the API
// server would drop that field, and Unknown where anything is allowed.
func (s *Schema) At(path Path) (*Schema, Presence) {
	for _, segment := range path {
		switch {
		case s == nil:
			return nil, Unknown
		case !segment.IsIndex && s.Properties[segment.Key] != nil:
			s = s.Properties[segment.Key]
		case s.Element != nil && (segment.Key == "*" || segment.IsIndex == (s.Type == "array")):
			s = s.Element
		case s.Open || segment.Key == "*":
			return nil, Unknown
		default:
			return nil, Absent
		}
	}
	if s == nil {
		return nil, Unknown
	}
	return s, Present
}
