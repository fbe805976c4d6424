package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"github.com/trimtab-dev/trimtab/internal/facts"
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// objectGrace is how long readiness waits for Objects. Listing them can need
// the provider's conversion webhook, and its outage must not keep Composition
// writes failing closed. Without those facts, rules only deny less.
const objectGrace = 2 * time.Minute

// A Watcher keeps an index of facts up to date. It watches the CRDs, and each
// kind that facts come from for as long as its CRD exists.
type Watcher struct {
	*facts.Index
	client dynamic.Interface
	log    logr.Logger
	// changed is told of each entry that was written, and (with nil) deleted.
	changed func(rules.Ref, *facts.Entry)

	mu      sync.Mutex
	feeds   map[rules.GroupKind]*feed
	started time.Time
	ready   bool
}

// NewWatcher returns a Watcher to which everything is Unknown until it runs.
func NewWatcher(client dynamic.Interface, log logr.Logger) *Watcher {
	return &Watcher{Index: facts.NewIndex(), client: client, log: log, changed: func(rules.Ref, *facts.Entry) {}, feeds: map[rules.GroupKind]*feed{}}
}

// Run watches until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	w.mu.Lock()
	w.started = time.Now()
	w.start(ctx, rules.CRDKind, crdResource)
	w.mu.Unlock()
	<-ctx.Done()
}

// Ready returns nil once every kind that exists has been read, so that replicas
// agree. It stays nil: a CRD installed later must not take all replicas out at once.
func (w *Watcher) Ready() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ready {
		return nil
	}
	if len(w.feeds) == 0 {
		return errors.New("the watches have not started")
	}
	for kind, f := range w.feeds {
		if !f.synced && (!kubeobject.Is(kind) || time.Since(w.started) < objectGrace) {
			return fmt.Errorf("%s have not been read yet", f.resource.GroupResource())
		}
	}
	w.ready = true
	return nil
}

// Resource returns where a kind is served, if it is.
func (w *Watcher) Resource(kind rules.GroupKind) (schema.GroupVersionResource, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if f := w.feeds[kind]; f != nil {
		return f.resource, true
	}
	return schema.GroupVersionResource{}, false
}

func (w *Watcher) start(ctx context.Context, kind rules.GroupKind, resource schema.GroupVersionResource) {
	own, stop := context.WithCancel(ctx)
	f := &feed{Watcher: w, kind: kind, resource: resource, stop: stop, known: map[rules.Ref]bool{}}
	f.follow = func(kind rules.GroupKind, resource schema.GroupVersionResource) { w.follow(ctx, kind, resource) }
	w.feeds[kind] = f
	w.SetComplete(kind, false)
	reflector := cache.NewReflectorWithOptions(summaries(w.client, resource), &summary{}, f, cache.ReflectorOptions{Name: resource.Resource})
	go reflector.RunWithContext(own)
}

// follow moves a kind's feed to where its CRD now serves it, which may be nowhere.
func (w *Watcher) follow(ctx context.Context, kind rules.GroupKind, resource schema.GroupVersionResource) {
	current := w.feeds[kind]
	if !slices.Contains(factKinds, kind) || (current != nil && current.resource == resource) {
		return
	}
	known := map[rules.Ref]bool{}
	if current != nil {
		current.stop()
		delete(w.feeds, kind)
		known = current.known
	}
	if !resource.Empty() {
		w.log.Info("Watching", "resource", resource.GroupResource().String(), "version", resource.Version)
		w.start(ctx, kind, resource)
		// The facts stay until the new version has been read.
		w.feeds[kind].known = known
		return
	}
	for ref := range known {
		w.Delete(ref)
		w.changed(ref, nil)
	}
	w.SetComplete(kind, true)
}
