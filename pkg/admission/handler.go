// Package admission serves a rules.Engine as a Kubernetes admission webhook.
package admission

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Options are a Webhook's collaborators. All may be left out.
type Options struct {
	Facts   rules.Facts
	Metrics prometheus.Registerer
	Log     logr.Logger
}

// A Webhook answers AdmissionReviews. Its two handlers share one set of limits.
type Webhook struct {
	engine  *rules.Engine
	facts   rules.Facts
	log     logr.Logger
	metrics *metrics
	limits  *limits
}

// New returns a Webhook for an engine.
func New(engine *rules.Engine, options Options) *Webhook {
	return &Webhook{engine: engine, facts: options.Facts, log: options.Log, metrics: newMetrics(options.Metrics), limits: newLimits()}
}

// Mutate returns the handler for a MutatingWebhookConfiguration. It never denies.
func (h *Webhook) Mutate() http.Handler { return h.handler("mutate", h.engine.Mutate) }

// Validate returns the handler for a ValidatingWebhookConfiguration.
func (h *Webhook) Validate() http.Handler { return h.handler("validate", h.engine.Validate) }

type phase func(rules.Request, rules.Facts) rules.Result

// A refusal is a request that is not judged at all. Its HTTP status is an
// error to the API server, so the registration's failurePolicy decides.
type refusal struct {
	status int
	reason string
}

func (r *refusal) Error() string { return r.reason }

func (h *Webhook) handler(name string, judge phase) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		answer, err := h.answer(w, r, judge)
		status := http.StatusOK
		if refused, ok := errors.AsType[*refusal](err); ok {
			status, answer = refused.status, refusedResponse(refused)
			w.Header().Set("Connection", "close")
		}
		answer.write(w, status)
		h.metrics.observe(name, answer.outcome, time.Since(start))
	})
}

func (h *Webhook) answer(w http.ResponseWriter, r *http.Request, judge phase) (*response, error) {
	if r.Method != http.MethodPost {
		return nil, &refusal{http.StatusMethodNotAllowed, "only POST is served"}
	}
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return nil, &refusal{http.StatusUnsupportedMediaType, "the content type must be application/json"}
	}
	body, releaseBody, err := h.limits.readBody(w, r)
	if err != nil {
		return nil, err
	}
	defer releaseBody()
	affordable, releaseWork, err := h.limits.admit(r.Context(), body)
	if err != nil {
		return nil, err
	}
	defer releaseWork()

	request, err := decodeReview(body, affordable)
	if err != nil {
		return nil, &refusal{http.StatusBadRequest, "cannot read the AdmissionReview: " + err.Error()}
	}
	return h.review(request, judge), nil
}

// review lets the write through if Trimtab itself fails.
func (h *Webhook) review(request *request, judge phase) (answer *response) {
	defer func() {
		if recovered := recover(); recovered != nil {
			h.log.Error(nil, "The review panicked", "type", fmt.Sprintf("%T", recovered))
			answer = uncheckedResponse(request, "Trimtab failed")
		}
	}()
	if request.unreadable != nil {
		return uncheckedResponse(request, request.unreadable.Error())
	}
	if !request.judged {
		return newResponse(request)
	}
	result := judge(request.Request, h.facts)
	h.metrics.count(result)
	for _, failure := range result.Failures {
		h.log.Error(nil, "A rule failed and was skipped", "rule", failure.Rule, "cause", failure.Cause, "object", rules.RefOf(request.Object).String())
	}
	return respond(request, result, request.User == h.engine.Policy().CrossplaneUser)
}
