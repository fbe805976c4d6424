package kubeobject

import (
	"cmp"
	"encoding/base64"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Two digests stand for no value: one for a map, one for a value from elsewhere.
const (
	mapDigest uint64 = iota
	filledDigest
)

// seed is random, so a digest in memory cannot be looked up in a table.
// Digests are only ever compared within one process.
var seed = maphash.MakeSeed()

func digestOfPath(path []string) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for _, key := range path {
		_, _ = h.WriteString(key)
		_ = h.WriteByte(0)
	}
	return h.Sum64()
}

func digestOfValue(value any) uint64 {
	if text, ok := value.(string); ok {
		return maphash.String(seed, text)
	}
	return ^maphash.String(seed, tree.JSON(value))
}

// A Field is one map or value of a manifest.
type Field struct {
	Path   []string
	Digest rules.FieldDigest
	IsList bool
}

// Fields returns what the Object sends, without marks, in no order.
func (o *Object) Fields() []Field {
	var fields []Field
	var walk func(at []string, node map[string]any)
	walk = func(at []string, node map[string]any) {
		for key, value := range node {
			field := Field{Path: append(slices.Clip(at), key), IsList: tree.List(value) != nil}
			field.Digest.Path = digestOfPath(field.Path)
			child, isMap := value.(map[string]any)
			switch {
			case value == nil:
				continue
			case isMap:
				walk(field.Path, child)
			case len(o.Filled) > 0 && o.Fills(field.Path):
				field.Digest.Value = filledDigest
			default:
				field.Digest.Value = digestOfValue(value)
			}
			fields = append(fields, field)
		}
	}
	walk(nil, o.content(o.Authored(nil).Manifest))
	for _, filled := range o.Filled {
		var path []string
		for _, s := range o.stored(filled) {
			if s.IsIndex {
				break
			}
			path = append(slices.Clip(path), s.Key)
			fields = append(fields, Field{Path: path, Digest: rules.FieldDigest{Path: digestOfPath(path), Value: filledDigest}})
		}
	}
	return fields
}

func digests(fields []Field) []rules.FieldDigest {
	out := make([]rules.FieldDigest, len(fields))
	for i, field := range fields {
		out[i] = field.Digest
	}
	slices.SortFunc(out, func(a, b rules.FieldDigest) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Value, b.Value))
	})
	return slices.CompactFunc(out, func(a, b rules.FieldDigest) bool { return a.Path == b.Path })
}

func find(peer *rules.ObjectFact, path uint64) (uint64, bool) {
	at, found := slices.BinarySearchFunc(peer.Fields, path, func(f rules.FieldDigest, path uint64) int { return cmp.Compare(f.Path, path) })
	if !found {
		return 0, false
	}
	return peer.Fields[at].Value, true
}

// Declares reports whether a peer's manifest has anything at or below path.
func Declares(peer *rules.ObjectFact, path []string) bool {
	_, found := find(peer, digestOfPath(path))
	return found
}

// Compare returns the first field to which the peer gives another literal
// value, preferring one that is not a list, and whether the manifests differ at all.
func Compare(fields []Field, peer *rules.ObjectFact) (conflict *Field, differ bool) {
	differ = len(digests(fields)) != len(peer.Fields)
	for i, field := range fields {
		value, found := find(peer, field.Digest.Path)
		differ = differ || !found
		if !found || value <= filledDigest || field.Digest.Value <= filledDigest || value == field.Digest.Value {
			continue
		}
		differ = true
		if conflict == nil || (conflict.IsList && !field.IsList) || (conflict.IsList == field.IsList && slices.Compare(field.Path, conflict.Path) < 0) {
			conflict = &fields[i]
		}
	}
	return conflict, differ
}

// foldStringData turns a Secret's stringData into data, as the API server does.
func foldStringData(content map[string]any) {
	plain := tree.Map(content, "stringData")
	delete(content, "stringData")
	if len(plain) == 0 {
		return
	}
	data := make(map[string]any, len(plain))
	maps.Copy(data, tree.Map(content, "data"))
	for key, value := range plain {
		if text, ok := value.(string); ok {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
		}
	}
	content["data"] = data
}
