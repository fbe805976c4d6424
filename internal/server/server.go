// Package server puts the webhook, its certificate and its controllers together.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/trimtab-dev/trimtab/certs"
	"github.com/trimtab-dev/trimtab/pkg/admission"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Options describe one replica.
type Options struct {
	Engine *rules.Engine
	Log    logr.Logger

	Listen, HealthListen, MetricsListen string
	CertDir                             string
	// SelfSigned is nil if something else fills CertDir.
	SelfSigned *certs.SelfSigned
	// ShutdownDelay is how long to go on serving while the endpoints catch up.
	ShutdownDelay time.Duration

	// Cluster is nil to run without facts or controllers.
	Cluster             *rest.Config
	Lease               types.NamespacedName
	RevisitCompositions bool
	// AuditInterval is 0 for no audit.
	AuditInterval time.Duration
}

type server struct {
	Options
	group *errgroup.Group
	facts rules.Facts
	// factsReady is nil without a cluster.
	factsReady func() error
	// listening is set once the webhook has started.
	listening atomic.Pointer[func(*http.Request) error]
	draining  atomic.Bool
}

// Run serves until the shutdown delay has passed after stop ends.
func Run(stop context.Context, options Options) error {
	host, port, err := splitAddress(options.Listen)
	if err != nil {
		return err
	}
	running, finish := context.WithCancel(logr.NewContext(context.WithoutCancel(stop), options.Log))
	defer finish()
	group, running := errgroup.WithContext(running)
	s := &server{Options: options, group: group}

	if s.Cluster != nil {
		if err := s.startCluster(running, stop); err != nil {
			return err
		}
	}
	s.serveHTTP(running, "health", s.HealthListen, s.probes())
	s.serveHTTP(running, "metrics", s.MetricsListen, metricsHandler())
	group.Go(func() error { return s.serveWebhook(running, host, port) })
	group.Go(func() error {
		s.drain(running, stop)
		finish()
		return nil
	})
	return group.Wait()
}

func splitAddress(address string) (host string, port int, err error) {
	host, text, err := net.SplitHostPort(address)
	if err == nil {
		port, err = strconv.Atoi(text)
	}
	if err != nil || port < 1 || port > 65535 {
		return "", 0, fmt.Errorf("cannot listen on %q: give HOST:PORT or :PORT, with a port from 1 to 65535", address)
	}
	return host, port, nil
}

// drain fails readiness but keeps serving, because the API server goes on
// calling a pod for a while after it is told to stop.
func (s *server) drain(running, stop context.Context) {
	select {
	case <-running.Done():
		return
	case <-stop.Done():
	}
	s.draining.Store(true)
	s.Log.Info("Draining", "delay", s.ShutdownDelay.String())
	select {
	case <-running.Done():
	case <-time.After(s.ShutdownDelay):
	}
}

func (s *server) serveWebhook(ctx context.Context, host string, port int) error {
	if s.SelfSigned != nil {
		written := make(chan struct{})
		s.group.Go(func() error { return s.SelfSigned.Run(ctx, s.Cluster, func() { close(written) }) })
		select {
		case <-written:
		case <-ctx.Done():
			return nil
		}
	}
	files, err := certs.Open(s.CertDir)
	if err != nil {
		return err
	}
	s.group.Go(func() error { return files.Watch(ctx) })
	promauto.With(metrics.Registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "trimtab_certificate_expiry_timestamp_seconds", Help: "When the serving certificate runs out.",
	}, func() float64 { return float64(files.Expiry().Unix()) })

	listener := webhook.NewServer(webhook.Options{Host: host, Port: port, TLSOpts: []func(*tls.Config){func(config *tls.Config) {
		config.GetCertificate, config.MinVersion = files.GetCertificate, tls.VersionTLS13
		// The API server speaks HTTP/1.1 to a Service, and HTTP/2 invites rapid reset.
		config.NextProtos = []string{"http/1.1"}
	}}})
	hooks := admission.New(s.Engine, admission.Options{Facts: s.facts, Metrics: metrics.Registry, Log: s.Log})
	listener.Register("/mutate", s.closingWhileDraining(hooks.Mutate()))
	listener.Register("/validate", s.closingWhileDraining(hooks.Validate()))
	started := (func(*http.Request) error)(listener.StartedChecker())
	s.listening.Store(&started)
	if err := listener.Start(ctx); err != nil {
		return fmt.Errorf("cannot serve the webhook: %w", err)
	}
	return nil
}

// closingWhileDraining moves the API server's kept-alive connections to other
// replicas before this one closes them under a request.
func (s *server) closingWhileDraining(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.draining.Load() {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

func (s *server) ready(r *http.Request) error {
	listening := s.listening.Load()
	switch {
	case s.draining.Load():
		return errors.New("shutting down")
	case listening == nil:
		return errors.New("there is no certificate yet")
	case s.factsReady != nil:
		return errors.Join(s.factsReady(), (*listening)(r))
	}
	return (*listening)(r)
}
