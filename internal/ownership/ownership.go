// Package ownership reads an object's managedFields. The API server records
// them before it calls a webhook, so nobody owns what a webhook adds.
package ownership

import (
	"slices"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// An Entry is one manager's record.
type Entry struct {
	// Index is its place in metadata.managedFields.
	Index       int
	Manager     string
	Applied     bool
	Subresource string
	// Time is RFC 3339 in UTC, so it sorts as text.
	Time string
	// Fields is the fieldsV1 tree.
	Fields map[string]any
}

// Entries are the records of one object.
type Entries []Entry

// Of returns an object's records.
func Of(object map[string]any) Entries {
	var entries Entries
	for i, raw := range tree.List(object, "metadata", "managedFields") {
		entries = append(entries, Entry{
			Index:       i,
			Manager:     tree.String(raw, "manager"),
			Applied:     tree.String(raw, "operation") == "Apply",
			Subresource: tree.String(raw, "subresource"),
			Time:        tree.String(raw, "time"),
			Fields:      tree.Map(raw, "fieldsV1"),
		})
	}
	return entries
}

// At returns the entry's tree below the given map keys, or nil if it owns nothing there.
func (e Entry) At(keys ...string) map[string]any {
	return Below(e.Fields, keys...)
}

// Below descends a fieldsV1 tree through map keys.
func Below(fields map[string]any, keys ...string) map[string]any {
	for _, key := range keys {
		fields = tree.Map(fields, "f:"+key)
	}
	return fields
}

// Owning returns the entries that own something at or below the given map keys.
func (entries Entries) Owning(keys ...string) Entries {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.At(keys...) == nil })
}

// Applied returns the entries made by server-side apply.
func (entries Entries) Applied() Entries {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !e.Applied })
}

// Applier returns a manager's server-side apply of the main resource.
func (entries Entries) Applier(manager string) (Entry, bool) {
	for _, e := range entries {
		if e.Manager == manager && e.Applied && e.Subresource == "" {
			return e, true
		}
	}
	return Entry{}, false
}
