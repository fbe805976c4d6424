package e2e

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

func dialTLS(t *testing.T, address, name string, roots *x509.CertPool) *tls.Conn {
	t.Helper()
	conn, err := (&tls.Dialer{Config: &tls.Config{RootCAs: roots, ServerName: name, MinVersion: tls.VersionTLS13}}).DialContext(t.Context(), "tcp", address)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	secured, _ := conn.(*tls.Conn)
	return secured
}

func servedCertificate(t *testing.T, address, name string, roots *x509.CertPool) *x509.Certificate {
	t.Helper()
	return dialTLS(t, address, name, roots).ConnectionState().PeerCertificates[0]
}

func TestLimits(t *testing.T) {
	e := newCluster(t, ownCRDs(t)).install(t, "")
	replica := e.trimtab.Replicas[0]

	t.Run("the largest objects are served", func(t *testing.T) {
		// etcd takes 1.5 MiB, and a dry run goes up to the API server's own 3 MiB.
		for size, dryRun := range map[int]string{1400 << 10: "none", 3000 << 10: "server"} {
			written := draft{source: "ab"}.build("large")
			tree.Map(written.Object, "spec", "environment")["defaultData"] = map[string]any{"text": strings.Repeat("x", size)}
			for range 2 {
				wantContains(t, e.kubectl(t, written, "apply", "--server-side", "--dry-run="+dryRun), "environment-patches: repaired")
			}
		}
	})
	t.Run("a manifest past the snapshot's budget is admitted with a warning", func(t *testing.T) {
		var data []string
		for i := range 5000 {
			data = append(data, fmt.Sprintf("key-number-%d: v", i))
		}
		m := e.newObject(t, legacyObject)
		wantContains(t, m.warnings(configMap("", strings.Join(data, ","))), "too many keys for a snapshot")
		m.deploy(t, e, m.object)
		must(t, differs(e.get(t, m.object).GetAnnotations()[kubeobject.SnapshotAnnotation], `""`))
	})
	t.Run("an unrelated write makes no call", func(t *testing.T) {
		before := e.trimtab.Metric("trimtab_reviews_total")
		note := parse(t, configMap("name: unrelated", "a: b"))
		must(t, e.Apply(note))
		e.patch(t, note, "someone", `{"data": {"a": "c"}}`)
		must(t, differs(e.trimtab.Metric("trimtab_reviews_total")-before, "0"))
	})
	t.Run("slow clients are refused and hold nobody up", func(t *testing.T) {
		var slow []*tls.Conn
		for range 50 {
			conn := dialTLS(t, replica.Address, "127.0.0.1", e.trimtab.Authority.Pool())
			_, err := io.WriteString(conn, "POST /mutate HTTP/1.1\r\nHost: trimtab\r\nContent-Type: application/json\r\nContent-Length: 8000000\r\n\r\n{")
			must(t, err)
			slow = append(slow, conn)
		}
		wantContains(t, e.kubectl(t, draft{source: "a"}.build("meanwhile"), "create"), "repaired")
		for _, conn := range slow {
			line, err := bufio.NewReader(conn).ReadString('\n')
			must(t, err)
			wantContains(t, line, "408")
		}
	})
	t.Run("a burst of the worst bodies stays within the memory limit", func(t *testing.T) {
		statuses := sendBurst(t, e, replica.Address)
		for status := range statuses {
			if status != http.StatusOK && status != http.StatusTooManyRequests && status != http.StatusRequestEntityTooLarge {
				t.Errorf("statuses: %v", statuses)
			}
		}
		if statuses[http.StatusOK] == 0 {
			t.Errorf("nothing was served: %v", statuses)
		}
		wantContains(t, e.kubectl(t, draft{source: "a"}.build("afterwards"), "create"), "repaired")
		if runtime.GOOS != "linux" {
			return
		}
		peak, err := replica.MemoryMiB("VmHWM")
		must(t, err)
		if t.Logf("peak resident memory: %.0f MiB; statuses: %v", peak, statuses); peak > 256 {
			t.Errorf("that is over 256 MiB")
		}
	})
}

// sendBurst returns how often each status came. A refusal can close the connection before it is read.
func sendBurst(t *testing.T, e *env, address string) map[int]int {
	t.Helper()
	review := func(kind, spec string) string {
		object := `{"apiVersion":"` + map[string]string{"Composition": "apiextensions.crossplane.io/v1", "Object": legacyObject}[kind] + `","kind":"` + kind + `","metadata":{"name":"a"},"spec":` + spec + `}`
		return `{"request":{"uid":"u","operation":"UPDATE","object":` + object + `,"oldObject":` + object + `}}`
	}
	var keys strings.Builder
	for i := range 150_000 {
		fmt.Fprintf(&keys, `"k%d":"v",`, i)
	}
	bodies := []string{
		review("Composition", `{"text":"`+strings.Repeat("x", 3<<20)+`"}`),
		review("Composition", `{"resources":[`+strings.Repeat(`{"a":1},`, 100_000)+`{}]}`),
		review("Composition", `{"resources":[{"patches":[`+strings.Repeat(`{},`, 300_000)+`{}]}]}`),
		review("Composition", `{"resources":[`+strings.Repeat(`1,`, 800_000)+`1]}`),
		review("Composition", `{"list":[`+strings.Repeat(`{"a":1},`, 450_000)+`{}]}`),
		review("Object", `{"forProvider":{"manifest":{"kind":"ConfigMap","data":{`+keys.String()+`"k":"v"}}}}`),
		review("Object", strings.Repeat(`{"a":`, 5000)+"1"+strings.Repeat("}", 5000)),
		strings.Repeat(" ", 9<<20),
	}
	web := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: e.trimtab.Authority.Pool(), MinVersion: tls.VersionTLS13}}}
	defer web.CloseIdleConnections()
	var mu sync.Mutex
	statuses := map[int]int{}
	send := func(i int) {
		path := []string{"/mutate", "/validate"}[i/len(bodies)%2]
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+address+path, strings.NewReader(bodies[i%len(bodies)]))
		request.Header.Set("Content-Type", "application/json")
		if response, err := web.Do(request); err == nil {
			_ = response.Body.Close()
			mu.Lock()
			defer mu.Unlock()
			statuses[response.StatusCode]++
		}
	}
	// One at a time, so that each is served, and then all at once.
	var senders sync.WaitGroup
	for i := range 2 * len(bodies) {
		send(i)
	}
	for i := range 12 * len(bodies) {
		senders.Go(func() { send(i) })
	}
	senders.Wait()
	return statuses
}
