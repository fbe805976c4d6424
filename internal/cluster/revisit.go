package cluster

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"github.com/trimtab-dev/trimtab/internal/facts"
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const (
	visitsPerSecond = 20
	firstBackoff    = time.Second
	maxBackoff      = 10 * time.Minute
	visitTimeout    = 30 * time.Second
	// settleTime lets every API server, and every replica, see a changed CRD first.
	settleTime = 2 * time.Second
)

// A Revisiter sends an empty patch to a stored object that the engine would
// change. Admission then does the work, so there is one place that repairs.
type Revisiter struct {
	watcher      *Watcher
	engine       *rules.Engine
	compositions bool
	patches      *prometheus.CounterVec

	mu sync.Mutex
	// candidates are the objects that may need a visit, on every replica.
	candidates map[rules.Ref]*candidate
	// queue is nil unless this replica leads.
	queue workqueue.TypedDelayingInterface[rules.Ref]
}

// A candidate remembers the last patch, so that one which has no effect backs off.
type candidate struct {
	target    rules.GroupKind
	wanted    string
	backoff   time.Duration
	notBefore time.Time
}

// NewRevisiter must be called before the watcher runs. Stored Compositions are
// touched only if asked: waking their patches changes live infrastructure.
func NewRevisiter(watcher *Watcher, engine *rules.Engine, compositions bool, registerer prometheus.Registerer) *Revisiter {
	r := &Revisiter{watcher: watcher, engine: engine, compositions: compositions, candidates: map[rules.Ref]*candidate{}}
	r.patches = promauto.With(registerer).NewCounterVec(prometheus.CounterOpts{
		Name: "trimtab_revisits_total", Help: "Empty patches sent to stored objects, by outcome.",
	}, []string{"outcome"})
	watcher.changed = r.changed
	return r
}

func (r *Revisiter) changed(ref rules.Ref, entry *facts.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case entry == nil, entry.Object != nil && !entry.Object.Revisit:
		delete(r.candidates, ref)
	case entry.Object != nil, entry.Composition != nil && r.compositions:
		if r.candidates[ref] == nil {
			r.candidates[ref] = &candidate{}
		}
		if entry.Object != nil {
			r.candidates[ref].target = entry.Object.Target.GroupKind
		}
		r.enqueue(ref, 0)
	case entry.Composition == nil && r.queue != nil:
		for ref, c := range r.candidates {
			if dependsOn(ref, c, entry) {
				r.enqueue(ref, settleTime)
			}
		}
	}
}

func dependsOn(ref rules.Ref, c *candidate, entry *facts.Entry) bool {
	if ref.GroupKind == rules.CompositionKind {
		return entry.Function != nil || entry.XRD != nil
	}
	return entry.ProviderConfig != nil || (entry.CRD != nil && entry.CRD.Kind == c.target)
}

func (r *Revisiter) enqueue(ref rules.Ref, after time.Duration) {
	if r.queue != nil {
		r.queue.AddAfter(ref, after)
	}
}

// Run visits objects until ctx ends. Only the leader calls it.
func (r *Revisiter) Run(ctx context.Context) {
	queue := workqueue.NewTypedDelayingQueue[rules.Ref]()
	r.useQueue(queue)
	defer r.useQueue(nil)
	defer context.AfterFunc(ctx, queue.ShutDown)()

	limiter := rate.NewLimiter(visitsPerSecond, visitsPerSecond)
	for {
		ref, stopped := queue.Get()
		if stopped || limiter.Wait(ctx) != nil {
			return
		}
		if again := r.visit(ctx, ref); again > 0 {
			queue.AddAfter(ref, again)
		}
		queue.Done(ref)
	}
}

func (r *Revisiter) useQueue(queue workqueue.TypedDelayingInterface[rules.Ref]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = queue
	for ref := range r.candidates {
		r.enqueue(ref, 0)
	}
}

// visit returns when to look again, or 0.
func (r *Revisiter) visit(ctx context.Context, ref rules.Ref) time.Duration {
	r.mu.Lock()
	c := r.candidates[ref]
	r.mu.Unlock()
	resource, served := r.watcher.Resource(ref.GroupKind)
	if c == nil || !served {
		return 0
	}
	ctx, cancel := context.WithTimeout(ctx, visitTimeout)
	defer cancel()
	client := r.watcher.client.Resource(resource).Namespace(ref.Namespace)
	object, err := client.Get(ctx, ref.Name, metav1.GetOptions{})
	if kerrors.IsNotFound(err) {
		return 0
	}
	if err != nil {
		r.watcher.log.Error(nil, "Cannot read an object to revisit", "object", ref.String(), "reason", kerrors.ReasonForError(err))
		return c.postpone("read")
	}
	wanted := r.wanted(object.Object)
	if wanted == "" {
		return 0
	}
	if wait := c.wait(wanted); wait > 0 {
		return wait
	}
	outcome := "sent"
	if _, err := client.Patch(ctx, ref.Name, types.MergePatchType, []byte("{}"), metav1.PatchOptions{FieldManager: "trimtab"}); err != nil {
		// The API server's message can quote the object.
		r.watcher.log.Error(nil, "Cannot revisit an object", "object", ref.String(), "reason", kerrors.ReasonForError(err))
		outcome = "failed"
	}
	r.patches.WithLabelValues(outcome).Inc()
	return c.postpone(wanted)
}

// wanted identifies the patch that admission would make, or is "" if none is worth a write.
func (r *Revisiter) wanted(object rules.Object) string {
	if tree.Deeper(object, tree.MaxDepth) {
		return ""
	}
	edits := r.engine.Mutate(rules.Request{Object: object, Origin: rules.Stored}, r.watcher).Edits
	hasSnapshot := tree.Get(object, "metadata", "annotations", kubeobject.SnapshotAnnotation) != nil
	for _, edit := range edits {
		if hasSnapshot || edit.Path[0].Key == "spec" {
			return tree.Hash(fmt.Sprint(edits))
		}
	}
	return ""
}

// wait returns how long until this patch may be sent. Even a new one keeps its distance from the last.
func (c *candidate) wait(wanted string) time.Duration {
	if wanted != c.wanted {
		return time.Until(c.notBefore.Add(firstBackoff - c.backoff))
	}
	return time.Until(c.notBefore)
}

func (c *candidate) postpone(wanted string) time.Duration {
	if wanted == c.wanted {
		c.backoff = min(2*c.backoff, maxBackoff)
	} else {
		c.wanted, c.backoff = wanted, firstBackoff
	}
	c.notBefore = time.Now().Add(c.backoff)
	return c.backoff
}
