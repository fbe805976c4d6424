package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

// A steadyLoad dry-runs a Composition over and over. Those fail closed, so every lost call shows.
type steadyLoad struct {
	passed   atomic.Int64
	mu       sync.Mutex
	failures []error
}

func (e *env) startLoad(t *testing.T) *steadyLoad {
	t.Helper()
	l := &steadyLoad{}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	var workers sync.WaitGroup
	for range 3 {
		workers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
				written := draft{source: "ab"}.build("load")
				err := e.Client.Create(ctx, written, client.DryRunAll)
				if err == nil {
					err = differs(lettersByStep(written), "ab")
				}
				l.record(err, ctx.Err() != nil)
			}
		})
	}
	t.Cleanup(func() {
		stop()
		workers.Wait()
	})
	l.flows(t)
	return l
}

func (l *steadyLoad) record(err error, stopping bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		l.passed.Add(1)
	} else if !stopping {
		l.failures = append(l.failures, err)
	}
}

// flows waits for another fifty requests to pass.
func (l *steadyLoad) flows(t *testing.T) {
	t.Helper()
	goal := l.passed.Load() + 50
	eventually(t, func() error { return differs(l.passed.Load() >= goal, "true") })
}

func (l *steadyLoad) wantNoFailure(t *testing.T) {
	t.Helper()
	l.flows(t)
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.failures) > 0 {
		t.Errorf("%d requests failed, the first with: %v", len(l.failures), l.failures[0])
	}
}

func (e *env) running() []*lab.Replica {
	return slices.DeleteFunc(slices.Clone(e.trimtab.Replicas), func(r *lab.Replica) bool { return !r.Running() })
}

func (e *env) awaitLeader(t *testing.T) (leader *lab.Replica) {
	t.Helper()
	eventually(t, func() error {
		leaders := slices.DeleteFunc(e.running(), func(r *lab.Replica) bool { return r.Metric("trimtab_leader") == 0 })
		if len(leaders) != 1 {
			return fmt.Errorf("%d replicas lead", len(leaders))
		}
		leader = leaders[0]
		return nil
	})
	return leader
}

func (e *env) addReplica(t *testing.T) {
	t.Helper()
	_, err := e.trimtab.AddReplica()
	must(t, err)
}

func TestFaults(t *testing.T) {
	e := newCluster(t, ownCRDs(t)).install(t, "").startProvider(t, false)
	e.addReplica(t)
	// Tombstones only retire if a leader is at work.
	prunes := func(t *testing.T) {
		t.Helper()
		e.newObject(t, legacyObject).write(keys("ab")).settle().write(keys("a")).awaitKeys("a").quiet()
	}

	t.Run("a rolling restart fails no request", func(t *testing.T) {
		requests := e.startLoad(t)
		for _, old := range e.running() {
			e.addReplica(t)
			old.Terminate()
		}
		requests.wantNoFailure(t)
	})
	t.Run("a certificate rotation fails no request", func(t *testing.T) {
		requests := e.startLoad(t)
		expiry := time.Now().Add(48 * time.Hour).Truncate(time.Second)
		must(t, e.trimtab.Authority.Issue(e.trimtab.CertDir, expiry))
		for _, replica := range e.running() {
			eventually(t, func() error {
				return differs(replica.Metric("trimtab_certificate_expiry_timestamp_seconds"), fmt.Sprint(expiry.Unix()))
			})
			must(t, differs(servedCertificate(t, replica.Address, "127.0.0.1", e.trimtab.Authority.Pool()).NotAfter.Unix(), fmt.Sprint(expiry.Unix())))
		}
		requests.wantNoFailure(t)
	})
	t.Run("a killed leader is replaced", func(t *testing.T) {
		requests := e.startLoad(t)
		e.awaitLeader(t).Kill()
		e.awaitLeader(t)
		requests.flows(t)
		prunes(t)
		e.addReplica(t)
	})
	t.Run("an API server restart is survived", func(t *testing.T) {
		requests, before := e.startLoad(t), e.running()
		// Long enough for the leader to lose its Lease.
		must(t, e.RestartAPIServer(8*time.Second))
		requests.flows(t)
		if !slices.Equal(e.running(), before) {
			t.Errorf("a replica exited")
		}
		e.awaitLeader(t)
		// The watches are back if a new Function is noticed.
		must(t, e.Apply(parse(t, `{apiVersion: pkg.crossplane.io/v1beta1, kind: Function, metadata: {name: later}, spec: {package: "registry.example/pt:v0.3.0"}}`)))
		e.awaitWarning(t, parse(t, strings.Replace(tree.JSON(draft{source: "a"}.build("later").Object), "pt-new", "later", 1)), "v0.3.0 lacks", true)
		prunes(t)
	})
	t.Run("with every replica down", func(t *testing.T) { testOutage(t, e) })
	t.Run("with the webhook out of reach the controller backs off", func(t *testing.T) { testUnreachable(t, e) })
}

func testOutage(t *testing.T, e *env) {
	t.Helper()
	named := func(suffix string) *managed {
		m := e.newObject(t, legacyObject)
		m.object.SetName(m.object.GetName() + suffix)
		return m.write(keys("abc")).settle()
	}
	edited, littered, readded := named("-edited"), named("-littered"), named("-readded")
	for _, m := range []*managed{littered, readded} {
		m.pause(true)
		m.write(keys("a"))
	}
	stored := draft{source: "ab"}.build(nameOf(t))
	must(t, e.Apply(stored))
	e.startLoad(t)
	e.trimtab.KillReplicas()

	if err := e.Apply(draft{source: "ac"}.build(nameOf(t))); err == nil {
		t.Errorf("a change to a Composition's spec did not fail closed")
	}
	e.patch(t, stored, "someone", `{"metadata": {"labels": {"a": "b"}, "finalizers": ["example.org/hold"]}}`)
	must(t, e.Client.Delete(t.Context(), stored.DeepCopy()))
	e.patch(t, stored, "someone", `{"metadata": {"finalizers": null}}`)
	// The provider's own writes pass, or this would never be created.
	fromOutage := named("-new")

	edited.write(keys("a"))
	for _, m := range []*managed{littered, readded} {
		m.pause(false)
		m.await("metadata.labels", `{a: "1", trimtab.dev/prune: "true"}`)
	}
	readded.write(keys("ab"))
	afterReconciles(t, e.provider, edited.object.GetName())
	edited.awaitKeys("abc")

	e.addReplica(t)
	e.addReplica(t)
	edited.awaitKeys("a").quiet()
	littered.awaitKeys("a").quiet()
	readded.awaitKeys("ab").quiet()
	fromOutage.write(keys("a")).awaitKeys("a").quiet()
}

func testUnreachable(t *testing.T, e *env) {
	t.Helper()
	m := e.newObject(t, legacyObject).write(configMap("", entries("ab"))).settle()
	m.pause(true)
	m.write(configMap("", entries("a")))
	e.awaitLeader(t)
	const sent = "trimtab_revisits_total"
	before, start := e.trimtab.Metric(sent), time.Now()
	e.trimtab.Proxy.Cut(true)
	m.pause(false)
	eventually(t, func() error { return differs(e.trimtab.Metric(sent) >= before+4, "true") })
	// The fourth attempt comes after waits of 1, 2 and 4 seconds.
	if waited := time.Since(start); waited < 7*time.Second {
		t.Errorf("four patches came within %s", waited)
	}
	if snapshot, _ := kubeobject.Read(e.get(t, m.object).Object).Snapshot(); len(snapshot.Tombstones) != 1 {
		t.Errorf("want the tombstone still pending, got %v", snapshot.Tombstones)
	}
	_, progress, _ := e.run(t, "audit")
	wantContains(t, progress, "1 tombstone(s) are pending")

	e.trimtab.Proxy.Cut(false)
	m.await("data", "{"+entries("a")+"}").quiet()
	_, progress, _ = e.run(t, "audit")
	wantContains(t, progress, "No tombstone is pending")
}
