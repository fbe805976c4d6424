package admission

import (
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A request is the part of an AdmissionReview that Trimtab reads.
type request struct {
	rules.Request
	uid string
	// judged is set for a create or an update.
	judged bool
	// unreadable says why the object cannot be judged, although the review can be answered.
	unreadable error
}

func decodeReview(body []byte, affordable bool) (*request, error) {
	if !affordable {
		return uidOnly(body, errors.New("it has too many fields"))
	}
	review, err := tree.DecodeShared(body)
	if errors.Is(err, tree.ErrTooDeep) {
		return uidOnly(body, err)
	}
	if err != nil {
		return nil, err
	}
	fields := tree.Map(review, "request")
	r := &request{
		uid:    tree.String(fields, "uid"),
		judged: fields["operation"] == "CREATE" || fields["operation"] == "UPDATE",
		Request: rules.Request{
			Object:       tree.Map(fields, "object"),
			OldObject:    tree.Map(fields, "oldObject"),
			User:         tree.String(fields, "userInfo", "username"),
			Groups:       tree.Strings(fields, "userInfo", "groups"),
			FieldManager: tree.String(fields, "options", "fieldManager"),
			Subresource:  tree.String(fields, "subResource"),
		},
	}
	if r.judged && r.Object == nil {
		r.unreadable = errors.New("the review holds no object")
	}
	return r.withUID()
}

// uidOnly skips the objects without building them.
func uidOnly(body []byte, reason error) (*request, error) {
	var review struct {
		Request struct {
			UID string `json:"uid"`
		} `json:"request"`
	}
	if json.Unmarshal(body, &review) != nil {
		return nil, reason
	}
	return (&request{uid: review.Request.UID, unreadable: reason}).withUID()
}

func (r *request) withUID() (*request, error) {
	if r.uid == "" {
		return nil, errors.New("request.uid is missing")
	}
	return r, nil
}
