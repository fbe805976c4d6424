package certs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	crcache "sigs.k8s.io/controller-runtime/pkg/cache"
)

const (
	day         = 24 * time.Hour
	caLifetime  = 3650 * day
	lifetime    = 90 * day
	renewBefore = 30 * day
)

// SelfSigned keeps a long-lived CA and a short-lived leaf in a Secret, and the
// CA in the webhook configurations. Renewing the leaf leaves the CA alone.
type SelfSigned struct {
	// Secret must exist. It may be empty.
	Secret types.NamespacedName
	// Service, in the Secret's namespace, is what the certificate is for.
	Service string
	// Registration names both webhook configurations.
	Registration string
	// Dir receives the leaf, for Open.
	Dir string
}

// Run works until ctx ends. It calls written once Dir first holds a certificate.
func (s SelfSigned) Run(ctx context.Context, config *rest.Config, written func()) error {
	mgr, err := manager.New(config, manager.Options{
		Metrics: metricsserver.Options{BindAddress: "0"},
		Cache:   crcache.Options{DefaultNamespaces: map[string]crcache.Config{s.Secret.Namespace: {}}},
	})
	if err != nil {
		return fmt.Errorf("cannot set up the certificate rotator: %w", err)
	}
	host := s.Service + "." + s.Secret.Namespace + ".svc"
	err = rotator.AddRotator(mgr, &rotator.CertRotator{
		SecretKey:          s.Secret,
		CertDir:            s.Dir,
		CAName:             "trimtab-ca",
		CAOrganization:     "trimtab",
		DNSName:            host,
		IsReady:            make(chan struct{}),
		FieldOwner:         "trimtab",
		CaCertDuration:     caLifetime,
		ServerCertDuration: lifetime,
		LookaheadInterval:  renewBefore,
		Webhooks:           []rotator.WebhookInfo{{Name: s.Registration, Type: rotator.Mutating}, {Name: s.Registration, Type: rotator.Validating}},
	})
	if err := errors.Join(err, s.mirror(ctx, mgr, sync.OnceFunc(written))); err != nil {
		return fmt.Errorf("cannot set up the certificate rotator: %w", err)
	}
	if err := mgr.Start(ctx); err != nil {
		return fmt.Errorf("cannot keep the certificate in Secret %s: %w", s.Secret, err)
	}
	return nil
}

// mirror copies the leaf to Dir as soon as it changes. A Secret volume would
// take a minute, during which a fresh install fails closed.
func (s SelfSigned) mirror(ctx context.Context, mgr manager.Manager, written func()) error {
	informer, err := mgr.GetCache().GetInformer(ctx, &corev1.Secret{})
	if err != nil {
		return err
	}
	copyLeaf := func(object any) {
		secret, ok := object.(*corev1.Secret)
		if !ok || secret.Name != s.Secret.Name || len(secret.Data[corev1.TLSCertKey]) == 0 {
			return
		}
		if err := errors.Join(s.write(secret, corev1.TLSPrivateKeyKey), s.write(secret, corev1.TLSCertKey)); err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Cannot write the certificate", "dir", s.Dir)
			return
		}
		written()
	}
	_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: copyLeaf, UpdateFunc: func(_, object any) { copyLeaf(object) }})
	return err
}

func (s SelfSigned) write(secret *corev1.Secret, key string) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.Dir, key), secret.Data[key], 0o600)
}
