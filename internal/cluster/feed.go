package cluster

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A feed is the store behind one kind's reflector. It writes straight to the index.
type feed struct {
	*Watcher
	kind     rules.GroupKind
	resource schema.GroupVersionResource
	stop     context.CancelFunc
	follow   func(rules.GroupKind, schema.GroupVersionResource)
	known    map[rules.Ref]bool
	synced   bool
}

// Add implements cache.ReflectorStore.
func (f *feed) Add(object any) error { return f.Update(object) }

// Update implements cache.ReflectorStore.
func (f *feed) Update(object any) error { return f.with([]any{object}, f.put) }

// Delete implements cache.ReflectorStore.
func (f *feed) Delete(object any) error {
	return f.with([]any{object}, func(s *summary) {
		f.forget(s.entry.Ref)
		if s.entry.CRD != nil {
			f.follow(s.entry.CRD.Kind, schema.GroupVersionResource{})
		}
	})
}

// Resync implements cache.ReflectorStore.
func (f *feed) Resync() error { return nil }

// Replace implements cache.ReflectorStore.
func (f *feed) Replace(objects []any, _ string) error {
	listed, defined := make(map[rules.Ref]bool, len(objects)), map[rules.GroupKind]bool{}
	err := f.with(objects, func(s *summary) {
		f.put(s)
		listed[s.entry.Ref] = true
		if s.entry.CRD != nil {
			defined[s.entry.CRD.Kind] = true
		}
	})
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil || f.feeds[f.kind] != f {
		return err
	}
	for ref := range f.known {
		if !listed[ref] {
			f.forget(ref)
		}
	}
	for _, kind := range factKinds {
		if f.kind == rules.CRDKind && !defined[kind] {
			f.follow(kind, schema.GroupVersionResource{})
		}
	}
	f.synced = true
	f.SetComplete(f.kind, true)
	return nil
}

// with drops what a feed still receives after it was replaced.
func (f *feed) with(objects []any, apply func(*summary)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, object := range objects {
		s, ok := object.(*summary)
		if !ok {
			return fmt.Errorf("unexpected %T in the watch of %s", object, f.resource.Resource)
		}
		if s.entry != nil && f.feeds[f.kind] == f {
			apply(s)
		}
	}
	return nil
}

func (f *feed) put(s *summary) {
	f.known[s.entry.Ref] = true
	f.Put(s.entry)
	if s.entry.CRD != nil {
		f.follow(s.entry.CRD.Kind, s.serves)
	}
	f.changed(s.entry.Ref, s.entry)
}

func (f *feed) forget(ref rules.Ref) {
	delete(f.known, ref)
	f.Index.Delete(ref)
	f.changed(ref, nil)
}
