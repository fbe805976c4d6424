package server

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/trimtab-dev/trimtab/internal/cluster"
)

// startCluster starts the watches, and the work that only the leader does.
func (s *server) startCluster(running, stop context.Context) error {
	client, err := dynamic.NewForConfig(s.Cluster)
	if err != nil {
		return fmt.Errorf("cannot connect to the cluster: %w", err)
	}
	watcher := cluster.NewWatcher(client, s.Log)
	revisiter := cluster.NewRevisiter(watcher, s.Engine, s.RevisitCompositions, metrics.Registry)
	auditor := cluster.NewAuditor(watcher, s.Engine, metrics.Registry)
	leading := promauto.With(metrics.Registry).NewGauge(prometheus.GaugeOpts{Name: "trimtab_leader", Help: "1 while this replica runs the controllers."})
	s.facts, s.factsReady = watcher, watcher.Ready

	lead := func(term context.Context) {
		leading.Set(1)
		defer leading.Set(0)
		var work sync.WaitGroup
		if s.AuditInterval > 0 {
			work.Go(func() { auditor.Run(term, s.AuditInterval) })
		}
		revisiter.Run(term)
		work.Wait()
	}
	s.group.Go(func() error {
		watcher.Run(running)
		return nil
	})
	s.group.Go(func() error {
		// A replica hands the Lease over as soon as it begins to drain.
		campaign, cancel := context.WithCancel(running)
		defer cancel()
		defer context.AfterFunc(stop, cancel)()
		// It only fails when campaign ends, and then Lead returns at once.
		_ = wait.PollUntilContextCancel(campaign, 100*time.Millisecond, true, func(context.Context) (bool, error) {
			return watcher.Ready() == nil && s.listening.Load() != nil, nil
		})
		return cluster.Lead(campaign, s.Cluster, s.Lease, lead)
	})
	return nil
}
