package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
)

// headSize covers the fields that the API server writes before a review's objects.
const headSize = 1024

var (
	uidField  = regexp.MustCompile(`"uid":"[^"]*"`)
	nameField = regexp.MustCompile(`"name":"[^"]*"`)
)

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
