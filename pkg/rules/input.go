package rules

// An Object is a decoded Kubernetes object. Its values are map[string]any,
// []any, string, bool, int64, float64 or nil.
type Object = map[string]any

// An Origin says where an object under review comes from.
type Origin uint8

// The origins.
const (
	// Admission is a write on its way through the API server.
	Admission Origin = iota
	// File is a document in Git. It lacks CRD defaults, and a repair to it
	// holds none of Trimtab's marks.
	File
	// Stored is an object read from a cluster and judged as if it were written
	// again unchanged, except that old findings are still denied.
	Stored
)

// A Request is one write to judge.
type Request struct {
	Object Object
	// OldObject is the object being replaced, and nil on a create.
	OldObject Object
	Origin    Origin

	User         string
	Groups       []string
	FieldManager string
	Subresource  string
}

func (r Request) subject() Subject {
	switch kind := RefOf(r.Object).GroupKind; {
	case r.Subresource == "status":
		return Statuses
	case r.Subresource != "":
		return 0
	case kind == CompositionKind:
		return Compositions
	case kind == ObjectKind, kind == NamespacedObjectKind:
		return Objects
	default:
		return Others
	}
}

// An Input is all that a rule may read. Object holds the repairs of the rules
// that ran earlier.
type Input struct {
	Request
	Facts Facts
	// Policy names a mode for every rule of the engine.
	Policy *Policy

	derived map[any]any
}

// with returns the same write carrying another object.
func (in *Input) with(object Object) *Input {
	next := &Input{Request: in.Request, Facts: in.Facts, Policy: in.Policy}
	next.Object = object
	return next
}

// Derive returns build(in), computed once for each type T and version of the
// object, so that rules share one parsed model.
func Derive[T any](in *Input, build func(*Input) T) T {
	key := (*T)(nil)
	if known, ok := in.derived[key].(T); ok {
		return known
	}
	built := build(in)
	if in.derived == nil {
		in.derived = map[any]any{}
	}
	in.derived[key] = built
	return built
}
