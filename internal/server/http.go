package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

const plainTimeout = 10 * time.Second

// serveHTTP serves plain HTTP until ctx ends. The address "0" switches it off.
func (s *server) serveHTTP(ctx context.Context, name, address string, handler http.Handler) {
	if address == "0" {
		return
	}
	plain := &http.Server{Addr: address, Handler: handler, ReadTimeout: plainTimeout, WriteTimeout: plainTimeout, IdleTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = plain.Close() })
	s.group.Go(func() error {
		if err := plain.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("cannot serve %s: %w", name, err)
		}
		return nil
	})
}

func (s *server) probes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := s.ready(r); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	})
	return mux
}

func metricsHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{}))
	return mux
}
