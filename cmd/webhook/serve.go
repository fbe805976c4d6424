package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/zapr"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	crlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trimtab-dev/trimtab/certs"
	"github.com/trimtab-dev/trimtab/internal/config"
	"github.com/trimtab-dev/trimtab/internal/server"
)

// defaultMemoryLimit makes the collector keep up with a burst of large reviews.
const defaultMemoryLimit = 176 << 20

type serveFlags struct {
	server.Options
	connection
	config, namespace, name, secret, logLevel string
	noCluster                                 bool
}

func serveCommand() *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the admission webhook",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	flags := command.Flags()
	flags.StringVar(&f.Listen, "listen", ":9443", "address of /mutate and /validate (TLS)")
	flags.StringVar(&f.HealthListen, "health-listen", ":8081", "address of /healthz and /readyz, or 0")
	flags.StringVar(&f.MetricsListen, "metrics-listen", ":8080", "address of /metrics, or 0")
	flags.StringVar(&f.CertDir, "cert-dir", "/var/run/trimtab/certs", "folder with tls.crt and tls.key, reloaded when they change")
	flags.StringVar(&f.secret, "self-signed-secret", "", "keep a self-signed certificate in this Secret, and write it to --cert-dir")
	flags.StringVar(&f.name, "name", "trimtab", "name of the Service, the Lease and both webhook configurations")
	flags.StringVar(&f.namespace, "namespace", "", "namespace of the Service, Lease and Secret (default: the pod's, or the kubeconfig's)")
	flags.BoolVar(&f.noCluster, "no-cluster", false, "run without facts or controllers")
	flags.BoolVar(&f.RevisitCompositions, "revisit-compositions", false, "also repair stored Compositions that nobody writes; this wakes their ignored patches")
	flags.DurationVar(&f.AuditInterval, "audit-interval", 30*time.Minute, "how often the leader counts findings in stored objects, or 0")
	flags.DurationVar(&f.ShutdownDelay, "shutdown-delay", 10*time.Second, "how long to keep serving after SIGTERM")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info or error")
	addConfigFlag(command, &f.config)
	f.addFlags(command)
	command.MarkFlagsMutuallyExclusive("no-cluster", "kubeconfig")
	command.MarkFlagsMutuallyExclusive("no-cluster", "self-signed-secret")
	return command
}

func (f *serveFlags) run(command *cobra.Command) (err error) {
	if f.Log, err = newLogger(command.ErrOrStderr(), f.logLevel); err != nil {
		return err
	}
	if f.Engine, err = config.Engine(f.config); err != nil {
		return err
	}
	if !f.noCluster {
		var namespace string
		if f.Cluster, namespace, err = f.load(); err != nil {
			return errors.Join(err, errors.New("--no-cluster runs without one"))
		}
		f.Lease = types.NamespacedName{Namespace: cmp.Or(f.namespace, namespace), Name: f.name}
	}
	if f.secret != "" {
		secret := types.NamespacedName{Namespace: f.Lease.Namespace, Name: f.secret}
		f.SelfSigned = &certs.SelfSigned{Secret: secret, Service: f.name, Registration: f.name, Dir: f.CertDir}
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(defaultMemoryLimit)
	}
	stop, release := signal.NotifyContext(command.Context(), syscall.SIGTERM, os.Interrupt)
	defer release()
	// A second signal then ends the process at once.
	context.AfterFunc(stop, release)
	f.Log.Info("Starting", "version", buildVersion())
	return server.Run(stop, f.Options)
}

func newLogger(out io.Writer, level string) (logr.Logger, error) {
	threshold, err := zapcore.ParseLevel(level)
	if err != nil {
		return logr.Logger{}, fmt.Errorf("cannot use --log-level: %w", err)
	}
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime = zapcore.RFC3339TimeEncoder
	core := zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.Lock(zapcore.AddSync(out)), threshold)
	// Sampling keeps a rule that fails on every write from flooding the log.
	log := zapr.NewLogger(zap.New(zapcore.NewSamplerWithOptions(core, time.Minute, 20, 1000)))
	crlog.SetLogger(log)
	klog.SetLogger(log)
	return log, nil
}
