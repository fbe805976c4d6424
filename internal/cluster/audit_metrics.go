package cluster

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// An Auditor exports the counts that `trimtab audit` would print.
type Auditor struct {
	watcher  *Watcher
	engine   *rules.Engine
	findings *prometheus.GaugeVec
	finished prometheus.Gauge
}

// NewAuditor registers the audit's metrics.
func NewAuditor(watcher *Watcher, engine *rules.Engine, registerer prometheus.Registerer) *Auditor {
	factory := promauto.With(registerer)
	return &Auditor{
		watcher: watcher,
		engine:  engine,
		findings: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "trimtab_audit_findings", Help: "Findings in stored objects at the last audit, by rule and action. Only the leader has them.",
		}, []string{"rule", "action"}),
		finished: factory.NewGauge(prometheus.GaugeOpts{
			Name: "trimtab_audit_timestamp_seconds", Help: "When this replica last finished an audit.",
		}),
	}
}

// Run audits at every interval until ctx ends. Only the leader calls it.
func (a *Auditor) Run(ctx context.Context, interval time.Duration) {
	defer a.findings.Reset()
	wait.UntilWithContext(ctx, a.audit, interval)
}

func (a *Auditor) audit(ctx context.Context) {
	counts := map[[2]string]float64{}
	err := Audit(ctx, a.watcher.client, a.watcher, a.engine, nil, func(_ rules.Object, result rules.Result) {
		for _, d := range result.Decisions {
			if !d.Upkeep {
				counts[[2]string{d.Rule, string(d.Action)}]++
			}
		}
	})
	if err != nil {
		if ctx.Err() == nil {
			a.watcher.log.Error(err, "Cannot audit the stored objects")
		}
		return
	}
	a.findings.Reset()
	for labels, count := range counts {
		a.findings.WithLabelValues(labels[:]...).Set(count)
	}
	a.finished.SetToCurrentTime()
}
