package admission_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/admission"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

func newWebhook(tb testing.TB) *admission.Webhook {
	tb.Helper()
	cluster := rulestest.NewCluster(tb, "").WithContext(tb)
	return admission.New(cluster.Engine, admission.Options{Facts: cluster.Facts})
}

func send(tb testing.TB, handler http.Handler, method, contentType, body string) (int, *admissionv1.AdmissionResponse) {
	tb.Helper()
	request := httptest.NewRequestWithContext(tb.Context(), method, "/", strings.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	var review admissionv1.AdmissionReview
	if err := json.Unmarshal(recorder.Body.Bytes(), &review); err != nil || review.Response == nil || review.APIVersion != "admission.k8s.io/v1" || review.Kind != "AdmissionReview" {
		tb.Fatalf("not an AdmissionReview (%v): %s", err, recorder.Body)
	}
	return recorder.Code, review.Response
}

func post(tb testing.TB, handler http.Handler, body string) *admissionv1.AdmissionResponse {
	tb.Helper()
	_, response := send(tb, handler, http.MethodPost, "application/json", body)
	return response
}

func create(object string) string {
	return `{"request": {"uid": "u", "operation": "CREATE", "object": ` + object + `}}`
}

func TestBadRequests(t *testing.T) {
	const post, asJSON = http.MethodPost, "application/json"
	for reason, c := range map[string]struct {
		method, contentType, body string
		status                    int
		says                      string
	}{
		"GET":                 {http.MethodGet, asJSON, "", 405, "POST"},
		"another type":        {post, "application/yaml", create("{}"), 415, "application/json"},
		"empty":               {post, asJSON, "", 400, "unexpected JSON"},
		"cut short":           {post, asJSON, `{"request": {"object": {"password": "hunter2`, 400, "unexpected JSON at byte"},
		"trailing text":       {post, asJSON, create("{}") + "x", 400, "unexpected JSON"},
		"not an object":       {post, asJSON, "[]", 400, "not a JSON object"},
		"no request":          {post, asJSON, "{}", 400, "uid is missing"},
		"oversized":           {post, asJSON, strings.Repeat(" ", 8<<20+1), 413, "8 MiB"},
		"a charset":           {post, asJSON + "; charset=utf-8", create("{}"), 200, ""},
		"an unknown kind":     {post, asJSON, create(`{"apiVersion": "v1", "kind": "Pod"}`), 200, ""},
		"a delete":            {post, asJSON, `{"request": {"uid": "u", "operation": "DELETE", "object": null}}`, 200, ""},
		"no object":           {post, asJSON, create("7"), 200, "holds no object"},
		"too deep":            {post, asJSON, create(strings.Repeat(`{"a":`, 300) + "1" + strings.Repeat("}", 300)), 200, "256 levels"},
		"too many fields":     {post, asJSON, create(`{"a": [` + strings.Repeat(`{"a":1},`, 500_000) + "1]}"), 200, "too many fields"},
		"a number, too large": {post, asJSON, create(`{"a": 1e999}`), 400, "unexpected JSON"},
	} {
		for _, handler := range []http.Handler{newWebhook(t).Mutate(), newWebhook(t).Validate()} {
			status, response := send(t, handler, c.method, c.contentType, c.body)
			said := fmt.Sprint(response.Result, response.Warnings)
			if status != c.status || response.Allowed != (status == 200) || (status == 200 && response.UID != "u") || !strings.Contains(said, c.says) || strings.Contains(said, "hunter2") {
				t.Errorf("%s: got %d %+v", reason, status, response)
			}
		}
	}
}

func TestMessages(t *testing.T) {
	noisy := rules.Rule{ID: "noisy", Subjects: rules.Others, Default: rules.ModeDeny, Check: func(in *rules.Input) []rules.Finding {
		findings := make([]rules.Finding, 200)
		for i := range findings {
			findings[i] = rules.Finding{Message: "a\nb\x1b is  immutable field " + strings.Repeat("é", 5*i), Proven: i == 0 && in.Object["deny"] != nil}
		}
		return findings
	}}
	broken := rules.Rule{ID: "broken", Subjects: rules.Others, Default: rules.ModeDeny, Check: func(in *rules.Input) []rules.Finding {
		return []rules.Finding{{Key: tree.Strings(in.Object)[1]}}
	}}
	engine, _ := rules.NewEngine([]rules.Rule{noisy, broken}, rules.Policy{})
	registry := prometheus.NewRegistry()
	handler := admission.New(engine, admission.Options{Metrics: registry}).Validate()

	response := post(t, handler, create("{}"))
	warnings := strings.Join(response.Warnings, "")
	if !response.Allowed || len([]rune(warnings)) > 2048 || strings.ContainsAny(warnings, "\n\x1b") || !strings.Contains(warnings, "more findings") {
		t.Errorf("got %+v", response)
	}
	if !strings.HasPrefix(warnings, "broken: the rule failed and was skipped") || response.AuditAnnotations["broken"] != "error" {
		t.Errorf("the failure is not named: %+v", response)
	}
	const counted = "# HELP trimtab_rule_errors_total Times that a rule failed and was skipped.\n# TYPE trimtab_rule_errors_total counter\ntrimtab_rule_errors_total{rule=\"broken\"} 1\n"
	if err := testutil.GatherAndCompare(registry, strings.NewReader(counted), "trimtab_rule_errors_total"); err != nil {
		t.Error(err)
	}

	denial := post(t, handler, create(`{"deny": true}`)).Result
	if text := strings.Join(strings.Fields(fmt.Sprint(denial)), " "); denial.Code != 403 || strings.Contains(text, "is immutable") || strings.Contains(text, "immutable field") {
		t.Errorf("Flux would delete the object: %v", denial)
	}
}

func TestNumbersKeepTheirPrecision(t *testing.T) {
	text := strings.Replace(tree.JSON(rulestest.Documents(t, rulestest.Case(t, "ignored-patches.yaml"))[1]),
		`"toFieldPath":"fromXR"`, `"toFieldPath":"fromXR","transforms":[{"type":"math","math":{"multiply":9007199254740993}}]`, 1)
	if patch := post(t, newWebhook(t).Mutate(), create(text)).Patch; !bytes.Contains(patch, []byte("9007199254740993")) {
		t.Errorf("got %s", patch)
	}
}

// mutated returns the request's object with the response's patch applied to its bytes, and the request holding that.
func mutated(tb testing.TB, review string, response *admissionv1.AdmissionResponse) (rules.Object, string) {
	tb.Helper()
	envelope, err := tree.Decode([]byte(review))
	if err != nil {
		tb.Skip("only the old object is too deep")
	}
	request := tree.Map(envelope, "request")
	if response.Patch == nil {
		return tree.Map(request, "object"), review
	}
	patch, err := jsonpatch.DecodePatch(response.Patch)
	if err != nil {
		tb.Fatal(err)
	}
	patched, err := patch.Apply([]byte(tree.JSON(request["object"])))
	if err == nil {
		request["object"], err = tree.Decode(patched)
	}
	if err != nil {
		tb.Fatalf("the patch %s does not apply: %v", response.Patch, err)
	}
	return tree.Map(request, "object"), tree.JSON(envelope)
}

func FuzzReview(f *testing.F) {
	for _, file := range rulestest.Glob(f, "reviews/*/*.json") {
		f.Add(rulestest.Read(f, file))
	}
	for _, file := range append(rulestest.Glob(f, "verdicts/*/*.yaml"), rulestest.Glob(f, "ignored-patches.yaml")...) {
		for _, object := range rulestest.Documents(f, rulestest.Read(f, file)) {
			f.Add(create(tree.JSON(object)))
		}
	}
	hooks := newWebhook(f)
	f.Fuzz(func(t *testing.T, review string) {
		first := post(t, hooks.Mutate(), review)
		if said := fmt.Sprint(first.Warnings, post(t, hooks.Validate(), review).Warnings); strings.Contains(said, "the rule failed") || strings.Contains(said, "Trimtab failed") {
			t.Fatal(said)
		}
		// The API server never sends invalid UTF-8 or a name twice.
		if first.Patch == nil || !jsontext.Value(review).IsValid() {
			return
		}
		_, again := mutated(t, review, first)
		if second := post(t, hooks.Mutate(), again); second.Patch != nil {
			t.Fatalf("after %s, a second invocation patches %s", first.Patch, second.Patch)
		}
	})
}
