package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	crlog "sigs.k8s.io/controller-runtime/pkg/log"
	cradmission "sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/trimtab-dev/trimtab/internal/config"
	"github.com/trimtab-dev/trimtab/internal/facts"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/admission"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// usualHandler is how a controller-runtime webhook is usually written. It only defaults resolve.
func usualHandler() http.Handler {
	crlog.SetLogger(logr.Discard())
	return &cradmission.Webhook{Handler: cradmission.HandlerFunc(func(_ context.Context, request cradmission.Request) cradmission.Response {
		var object unstructured.Unstructured
		if err := object.UnmarshalJSON(request.Object.Raw); err != nil {
			return cradmission.Errored(http.StatusBadRequest, err)
		}
		if _, found, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "environment", "environmentConfigs"); found {
			_ = unstructured.SetNestedField(object.Object, "Always", "spec", "environment", "policy", "resolve")
		}
		changed, err := json.Marshal(object.Object)
		if err != nil {
			return cradmission.Errored(http.StatusInternalServerError, err)
		}
		return cradmission.PatchResponseFromRaw(request.Object.Raw, changed)
	})}
}

// caller returns a function that sends the review, and panics unless it is judged and allowed.
func caller(handler http.Handler, review []byte) func() {
	return func() {
		request, _ := http.NewRequestWithContext(context.Background(), http.MethodPost, "/", bytes.NewReader(review))
		request.Header.Set("Content-Type", "application/json")
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, request)
		if body := recorder.Body.Bytes(); !bytes.Contains(body, []byte(`"allowed":true`)) || bytes.Contains(body, []byte("not checked")) {
			panic("unexpected answer: " + string(body))
		}
	}
}

type subject struct {
	hooks  *admission.Webhook
	engine *rules.Engine
	facts  *facts.Index
}

func newSubject() (*subject, error) {
	engine, err := config.Engine("")
	if err != nil {
		return nil, err
	}
	index, err := contextFacts()
	return &subject{hooks: admission.New(engine, admission.Options{Facts: index}), engine: engine, facts: index}, err
}

func (s *subject) admitted(object rules.Object) rules.Object {
	return s.engine.Mutate(rules.Request{Object: object}, s.facts).Object
}

func benchReviews() error {
	s, err := newSubject()
	if err != nil {
		return err
	}
	object, err := typicalObject("sample")
	if err != nil {
		return err
	}
	heading("CPU for one review, and its ratio to the usual controller-runtime handler (target: 0.33 or less)", "input", "write", "usual", "/mutate", "ratio", "/validate", "ratio")
	for _, written := range []rules.Object{composition("c", resourcesFor10KB, true), composition("c", 30*resourcesFor10KB, true), object} {
		name := fmt.Sprintf("%s, %d KB", written["kind"], len(tree.JSON(written))/1000)
		stored := s.admitted(written)
		if written["kind"] == "Object" {
			// The provider and most clients send the snapshot back.
			written = stored
		}
		for _, old := range []rules.Object{stored, nil} {
			review, write := reviewOf(written, old), "update"
			if old == nil {
				write = "create"
			}
			cpu := cpuPerCall(caller(usualHandler(), review), caller(s.hooks.Mutate(), review), caller(s.hooks.Validate(), reviewOf(stored, old)))
			row(name, write, millis(cpu[0]), millis(cpu[1]), ratio(cpu[1], cpu[0]), millis(cpu[2]), ratio(cpu[2], cpu[0]))
		}
	}
	return nil
}

func benchScaling() error {
	heading("CPU for /mutate and /validate together, at ten times the size", "what grows", "usual", "ten times", "ratio", "target")
	both := func(s *subject, object rules.Object) func() {
		mutate, validate := caller(s.hooks.Mutate(), reviewOf(object, nil)), caller(s.hooks.Validate(), reviewOf(s.admitted(object), nil))
		return func() {
			mutate()
			validate()
		}
	}
	few, err := withObjects(1000)
	if err != nil {
		return err
	}
	many, err := withObjects(10_000)
	if err != nil {
		return err
	}
	for _, resources := range []int{resourcesFor10KB, 3 * resourcesFor10KB} {
		cpu := cpuPerCall(both(few, composition("c", resources, true)), both(few, composition("c", 10*resources, true)))
		row(fmt.Sprintf("patches, from %d", 6*resources), millis(cpu[0]), millis(cpu[1]), ratio(cpu[1], cpu[0]), "12")
	}
	object, err := chained(500)
	if err != nil {
		return err
	}
	cpu := cpuPerCall(both(few, object), both(many, object))
	row("cached Objects, from 1,000", millis(cpu[0]), millis(cpu[1]), ratio(cpu[1], cpu[0]), "1.2")
	return nil
}

// chained returns Object number i, which depends on the one before it in a chain of ten.
func chained(i int) (rules.Object, error) {
	object, err := typicalObject(fmt.Sprint("object-", i))
	if err == nil && i%10 != 1 {
		tree.Map(object, "spec")["references"] = []any{map[string]any{"dependsOn": map[string]any{"name": fmt.Sprint("object-", i-1)}}}
	}
	return object, err
}

func withObjects(count int) (*subject, error) {
	s, err := newSubject()
	for i := 1; i <= count && err == nil; i++ {
		var object rules.Object
		if object, err = chained(i); err == nil {
			s.facts.Put(facts.Summarize(object))
		}
	}
	return s, err
}
