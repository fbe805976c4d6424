// Package certs provides the webhook's serving certificate: from files, which
// the operator or cert-manager supplies, or self-signed through cert-controller.
package certs

import (
	"context"
	"crypto/tls"
	"fmt"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
)

// Files serves tls.crt and tls.key from a folder, and follows changes to them.
type Files struct {
	watcher *certwatcher.CertWatcher
}

// Open reads the certificate in dir.
func Open(dir string) (*Files, error) {
	watcher, err := certwatcher.New(filepath.Join(dir, corev1.TLSCertKey), filepath.Join(dir, corev1.TLSPrivateKeyKey))
	if err != nil {
		return nil, fmt.Errorf("cannot load tls.crt and tls.key from %s: %w", dir, err)
	}
	return &Files{watcher: watcher}, nil
}

// Watch reloads the certificate until ctx ends. A pair that cannot be read leaves the last good one in use.
func (f *Files) Watch(ctx context.Context) error {
	return f.watcher.Start(ctx)
}

// GetCertificate is for tls.Config.
func (f *Files) GetCertificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	return f.watcher.GetCertificate(hello)
}

// Expiry returns when the certificate in use runs out.
func (f *Files) Expiry() time.Time {
	certificate, err := f.watcher.GetCertificate(nil)
	if err != nil || certificate.Leaf == nil {
		return time.Time{}
	}
	return certificate.Leaf.NotAfter
}
