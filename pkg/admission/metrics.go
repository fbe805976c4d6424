package admission

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// metrics have only labels from fixed sets, never an object's name.
type metrics struct {
	reviews, findings, ruleErrors *prometheus.CounterVec
	latency                       *prometheus.HistogramVec
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	factory := promauto.With(registerer)
	return &metrics{
		reviews: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "trimtab_reviews_total", Help: "Admission reviews, by webhook and outcome.",
		}, []string{"webhook", "outcome"}),
		findings: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "trimtab_findings_total", Help: "Findings in admission reviews, by rule and action.",
		}, []string{"rule", "action"}),
		ruleErrors: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "trimtab_rule_errors_total", Help: "Times that a rule failed and was skipped.",
		}, []string{"rule"}),
		latency: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "trimtab_review_duration_seconds", Help: "Time to answer a review.",
			Buckets: prometheus.ExponentialBuckets(0.0002, 3, 10),
		}, []string{"webhook"}),
	}
}

func (m *metrics) observe(webhook string, result outcome, took time.Duration) {
	m.reviews.WithLabelValues(webhook, string(result)).Inc()
	m.latency.WithLabelValues(webhook).Observe(took.Seconds())
}

func (m *metrics) count(result rules.Result) {
	for _, d := range result.Decisions {
		if !d.Upkeep {
			m.findings.WithLabelValues(d.Rule, string(d.Action)).Inc()
		}
	}
	for _, failure := range result.Failures {
		m.ruleErrors.WithLabelValues(failure.Rule).Inc()
	}
}
