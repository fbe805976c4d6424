// Package doctor finds out why an installation repairs nothing.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	certmanager "github.com/cert-manager/cert-manager/pkg/client/clientset/versioned/typed/certmanager/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/trimtab-dev/trimtab/internal/cluster"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const requestTimeout = 30 * time.Second

// A Status is how a check came out.
type Status string

// The statuses.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "FAIL"
)

// A Result is one line of the diagnosis.
type Result struct {
	Check  string
	Status Status
	Text   string
}

// Failed reports whether any check failed.
func Failed(results []Result) bool {
	return slices.ContainsFunc(results, func(r Result) bool { return r.Status == Fail })
}

type examination struct {
	kube        kubernetes.Interface
	dynamic     dynamic.Interface
	certManager certmanager.CertmanagerV1Interface
	warnings    *warningLog

	name string
	// mutating is nil if it was not found.
	mutating *admissionv1.MutatingWebhookConfiguration
	// clients are the distinct places that the registration calls.
	clients []admissionv1.WebhookClientConfig
	// view is nil if the cluster's facts could not be read.
	view   cluster.View
	policy rules.Policy

	check   string
	results []Result
}

// Examine runs every check. name may be "" to find the registration by its label.
func Examine(ctx context.Context, config *rest.Config, name string) ([]Result, error) {
	e := &examination{name: name, warnings: &warningLog{}}
	config = rest.CopyConfig(config)
	config.WarningHandler, config.Timeout = e.warnings, requestTimeout
	var err error
	if e.kube, err = kubernetes.NewForConfig(config); err == nil {
		_, err = e.kube.Discovery().ServerVersion()
	}
	if err == nil {
		e.dynamic, err = dynamic.NewForConfig(config)
	}
	if err == nil {
		e.certManager, err = certmanager.NewForConfig(config)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the cluster: %w", err)
	}
	for _, step := range []struct {
		check string
		run   func(context.Context)
	}{
		{"registration", e.registration},
		{"config", e.config},
		{"endpoints", e.endpoints},
		{"ca-bundle", e.caBundle},
		{"certificate", e.certificate},
		{"crossplane", e.crossplane},
		{"functions", e.functions},
		{"provider", e.provider},
		{"probe", e.probe},
	} {
		e.check = step.check
		step.run(ctx)
	}
	return e.results, nil
}

func (e *examination) say(status Status, format string, args ...any) {
	e.results = append(e.results, Result{Check: e.check, Status: status, Text: fmt.Sprintf(format, args...)})
}
