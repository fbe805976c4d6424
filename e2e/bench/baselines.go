package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trimtab-dev/trimtab/e2e/lab"
)

// headSize covers the fields that the API server writes before a review's objects.
const headSize = 1024

var (
	uidField  = regexp.MustCompile(`"uid":"[^"]*"`)
	nameField = regexp.MustCompile(`"name":"[^"]*"`)
)

// A baseline is one of the benchmark's own handlers, served over TLS as Trimtab is.
type baseline struct {
	*http.Server
	validated atomic.Bool
}

func serveBaseline(certDir string, handler http.Handler) (*baseline, error) {
	listener, err := lab.Listen()
	if err != nil {
		return nil, err
	}
	b := &baseline{Server: &http.Server{Addr: listener.Addr().String(), ReadHeaderTimeout: time.Minute, Protocols: &http.Protocols{}}}
	b.Protocols.SetHTTP1(true)
	b.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/validate" {
			b.validated.Store(true)
		}
		handler.ServeHTTP(w, r)
	})
	go func() { _ = b.ServeTLS(listener, filepath.Join(certDir, "tls.crt"), filepath.Join(certDir, "tls.key")) }()
	return b, nil
}

func readHead(r *http.Request) []byte {
	head := make([]byte, headSize)
	n, _ := io.ReadFull(r.Body, head)
	return head[:n]
}

// reply first reads the rest of the review, as any webhook must.
func reply(w http.ResponseWriter, r *http.Request, answer []byte) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(answer)
}

// answerIdly allows every write.
func answerIdly(w http.ResponseWriter, r *http.Request) {
	reply(w, r, fmt.Appendf(nil, `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{%s,"allowed":true}}`, uidField.Find(readHead(r))))
}

// A replayer asks next once for each kind of review, and from then on repeats
// that answer. It shows what the API server alone spends on applying a repair.
type replayer struct {
	next    http.Handler
	mu      sync.Mutex
	answers map[string][]byte
}

func (p *replayer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	head := readHead(r)
	key := fmt.Sprintf("%s %d", nameField.Find(head), r.ContentLength)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.answers[key] == nil {
		recorder := httptest.NewRecorder()
		r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(head), r.Body))
		p.next.ServeHTTP(recorder, r)
		p.answers[key] = recorder.Body.Bytes()
	}
	reply(w, r, uidField.ReplaceAllLiteral(p.answers[key], uidField.Find(head)))
}

func replaying(s *subject) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/mutate", &replayer{next: s.hooks.Mutate(), answers: map[string][]byte{}})
	mux.Handle("/validate", &replayer{next: s.hooks.Validate(), answers: map[string][]byte{}})
	return mux
}
