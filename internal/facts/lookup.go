package facts

import "github.com/trimtab-dev/trimtab/pkg/rules"

var _ rules.Facts = (*Index)(nil)

// Function implements rules.Facts.
func (x *Index) Function(name string) (*rules.FunctionFact, rules.Presence) {
	return byRef(x, rules.Ref{GroupKind: rules.FunctionKind, Name: name}, func(e *Entry) *rules.FunctionFact { return e.Function })
}

// ProviderConfig implements rules.Facts.
func (x *Index) ProviderConfig(ref rules.Ref) (*rules.ProviderConfigFact, rules.Presence) {
	return byRef(x, ref, func(e *Entry) *rules.ProviderConfigFact { return e.ProviderConfig })
}

// Composition implements rules.Facts.
func (x *Index) Composition(name string) (*rules.CompositionFact, rules.Presence) {
	return byRef(x, rules.Ref{GroupKind: rules.CompositionKind, Name: name}, compositionOf)
}

// Object implements rules.Facts.
func (x *Index) Object(ref rules.Ref) (*rules.ObjectFact, rules.Presence) {
	return byRef(x, ref, objectOf)
}

// XRD implements rules.Facts.
func (x *Index) XRD(kind rules.GroupKind) (*rules.XRDFact, rules.Presence) {
	return only(byGroup(x, groupKey{rules.XRDKind, rules.Ref{GroupKind: kind}}, func(e *Entry) *rules.XRDFact { return e.XRD }))
}

// CRD implements rules.Facts.
func (x *Index) CRD(kind rules.GroupKind) (*rules.CRDFact, rules.Presence) {
	return only(byGroup(x, groupKey{rules.CRDKind, rules.Ref{GroupKind: kind}}, func(e *Entry) *rules.CRDFact { return e.CRD }))
}

// CompositionsOf implements rules.Facts.
func (x *Index) CompositionsOf(kind rules.GroupKind) ([]*rules.CompositionFact, bool) {
	return byGroup(x, groupKey{rules.CompositionKind, rules.Ref{GroupKind: kind}}, compositionOf)
}

// ObjectsTargeting implements rules.Facts.
func (x *Index) ObjectsTargeting(target rules.Ref) []*rules.ObjectFact {
	found, _ := byGroup(x, groupKey{rules.ObjectKind, target}, objectOf)
	return found
}

func compositionOf(e *Entry) *rules.CompositionFact { return e.Composition }

func objectOf(e *Entry) *rules.ObjectFact { return e.Object }

func byRef[T any](x *Index, ref rules.Ref, fact func(*Entry) *T) (*T, rules.Presence) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if entry := x.entries[ref]; entry != nil && fact(entry) != nil {
		return fact(entry), rules.Present
	}
	if x.complete[ref.GroupKind] {
		return nil, rules.Absent
	}
	return nil, rules.Unknown
}

func byGroup[T any](x *Index, key groupKey, fact func(*Entry) *T) (found []*T, all bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, entry := range x.groups[key] {
		found = append(found, fact(entry))
	}
	return found, x.complete[key.holder]
}

// only answers Unknown where two definitions claim one kind.
func only[T any](found []*T, all bool) (*T, rules.Presence) {
	switch {
	case len(found) == 1:
		return found[0], rules.Present
	case len(found) == 0 && all:
		return nil, rules.Absent
	}
	return nil, rules.Unknown
}
