package admission

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// An outcome labels a review in the metrics.
type outcome string

const (
	allowed   outcome = "allowed"
	patched   outcome = "patched"
	denied    outcome = "denied"
	unchecked outcome = "unchecked"
	refused   outcome = "refused"
)

// response mirrors admission/v1's AdmissionResponse.
type response struct {
	UID              string            `json:"uid"`
	Allowed          bool              `json:"allowed"`
	Status           *status           `json:"status,omitzero"`
	Patch            []byte            `json:"patch,omitempty"`
	PatchType        string            `json:"patchType,omitempty"`
	Warnings         []string          `json:"warnings,omitempty"`
	AuditAnnotations map[string]string `json:"auditAnnotations,omitempty"`

	outcome outcome
}

type status struct {
	Status  string   `json:"status"`
	Code    int      `json:"code"`
	Reason  string   `json:"reason,omitempty"`
	Message string   `json:"message"`
	Details *details `json:"details,omitzero"`
}

type details struct {
	Causes []cause `json:"causes"`
}

type cause struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Field   string `json:"field"`
}

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value *any   `json:"value,omitzero"`
}

var (
	encoding      = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	pointerEscape = strings.NewReplacer("~", "~0", "/", "~1")
)

func newResponse(r *request) *response {
	return &response{UID: r.uid, Allowed: true, outcome: allowed}
}

func uncheckedResponse(r *request, reason string) *response {
	return &response{UID: r.uid, Allowed: true, outcome: unchecked, Warnings: []string{"trimtab: this write was not checked: " + reason + "."}}
}

func refusedResponse(r *refusal) *response {
	return &response{outcome: refused, Status: &status{Status: "Failure", Code: r.status, Message: r.reason}}
}

func respond(r *request, result rules.Result, byCrossplane bool) *response {
	answer := newResponse(r)
	answer.Warnings, answer.AuditAnnotations = warnings(result), auditAnnotations(result)
	if result.Denied() {
		answer.Allowed, answer.outcome, answer.Status = false, denied, denial(result, byCrossplane)
	} else if len(result.Edits) > 0 {
		patch, err := jsonPatch(result.Edits)
		if err != nil {
			return uncheckedResponse(r, "its repair cannot be encoded")
		}
		answer.Patch, answer.PatchType, answer.outcome = patch, "JSONPatch", patched
	}
	return answer
}

func jsonPatch(edits []rules.Edit) ([]byte, error) {
	operations := make([]operation, len(edits))
	for i, edit := range edits {
		op := operation{Op: "add", Path: pointer(edit.Path), Value: &edits[i].Value}
		if edit.Op == rules.Remove {
			op.Op, op.Value = "remove", nil
		} else if edit.Op == rules.Set && edit.Path[len(edit.Path)-1].IsIndex {
			op.Op = "replace"
		}
		operations[i] = op
	}
	return json.Marshal(operations, encoding)
}

func pointer(path rules.Path) string {
	var b strings.Builder
	for _, s := range path {
		b.WriteByte('/')
		if s.IsIndex {
			b.WriteString(strconv.Itoa(s.Index))
		} else {
			b.WriteString(pointerEscape.Replace(s.Key))
		}
	}
	return b.String()
}

// auditAnnotations gives each rule's strongest action.
func auditAnnotations(result rules.Result) map[string]string {
	if len(result.Decisions)+len(result.Failures) == 0 {
		return nil
	}
	annotations := map[string]string{}
	for _, action := range []rules.Action{rules.ActionAudit, rules.ActionWarn, rules.ActionRepair, rules.ActionDeny} {
		for _, d := range result.Decisions {
			if d.Action == action && !d.Upkeep {
				annotations[d.Rule] = string(action)
			}
		}
	}
	for _, failure := range result.Failures {
		annotations[failure.Rule] = "error"
	}
	return annotations
}

func (r *response) write(w http.ResponseWriter, code int) {
	review := struct {
		APIVersion string    `json:"apiVersion"`
		Kind       string    `json:"kind"`
		Response   *response `json:"response"`
	}{"admission.k8s.io/v1", "AdmissionReview", r}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	// An error means that the API server has stopped waiting.
	_ = json.MarshalWrite(w, review, encoding)
}
