package doctor

import (
	"context"
	"crypto/x509"
	"strings"
	"time"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	certmanagermeta "github.com/cert-manager/cert-manager/pkg/apis/meta/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
)

const expiresSoon = 7 * 24 * time.Hour

func (e *examination) caBundle(ctx context.Context) {
	for _, client := range e.clients {
		authorities, err := cert.ParseCertsPEM(client.CABundle)
		if err != nil {
			e.say(Fail, "An entry has no usable caBundle, so the API server cannot trust Trimtab. A self-signed server fills it in once it runs; with cert-manager, its CA injector does.")
			return
		}
		if client.Service != nil {
			e.verifyLeaf(ctx, client.Service, authorities)
		} else {
			e.sayExpiry("The CA", authorities[0].NotAfter)
		}
	}
}

func (e *examination) verifyLeaf(ctx context.Context, service *admissionv1.ServiceReference, authorities []*x509.Certificate) {
	namespace, name, _ := e.secret()
	secret, err := e.kube.CoreV1().Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		e.say(Warn, "Cannot compare it with the serving certificate: %v", err)
		return
	}
	chain, err := cert.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
	if err != nil {
		e.say(Fail, "Secret %s/%s holds no certificate yet.", namespace, name)
		return
	}
	options := x509.VerifyOptions{DNSName: service.Name + "." + service.Namespace + ".svc", Roots: poolOf(authorities), Intermediates: poolOf(chain[1:])}
	if _, err := chain[0].Verify(options); err != nil {
		e.say(Fail, "The API server will refuse the certificate in Secret %s/%s: %v", namespace, name, err)
		return
	}
	e.sayExpiry("It verifies the serving certificate, which", chain[0].NotAfter)
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}

func (e *examination) sayExpiry(subject string, notAfter time.Time) {
	status := OK
	if left := time.Until(notAfter); left < 0 {
		status = Fail
	} else if left < expiresSoon {
		status = Warn
	}
	e.say(status, "%s runs out on %s.", subject, notAfter.UTC().Format(time.DateOnly))
}

func (e *examination) certificate(ctx context.Context) {
	if e.mutating == nil {
		return
	}
	namespace, name, managed := strings.Cut(e.mutating.Annotations[certmanagerv1.WantInjectAnnotation], "/")
	if !managed {
		return
	}
	certificate, err := e.certManager.Certificates(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		e.say(Fail, "Cannot read Certificate %s/%s; is cert-manager installed? %v", namespace, name, err)
		return
	}
	for _, condition := range certificate.Status.Conditions {
		switch {
		case condition.Type != certmanagerv1.CertificateConditionReady:
			continue
		case condition.Status != certmanagermeta.ConditionTrue:
			e.say(Fail, "Certificate %s/%s is not ready: %s: %s", namespace, name, condition.Reason, condition.Message)
		case certificate.Status.NotAfter != nil:
			e.sayExpiry("Certificate "+namespace+"/"+name+" is ready, and", certificate.Status.NotAfter.Time)
		default:
			e.say(OK, "Certificate %s/%s is ready.", namespace, name)
		}
		return
	}
	e.say(Fail, "Certificate %s/%s has no status; is cert-manager running?", namespace, name)
}
