package admission

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var (
	errTooComplex = errors.New("it has too many fields")
	errNoObject   = errors.New("the review holds no object")
)

// A request is the part of an AdmissionReview that Trimtab reads.
type request struct {
	rules.Request
	uid, operation string
	// unreadable says why the objects cannot be judged, although the review can be answered.
	unreadable error
}

// decodeReview decodes the object in the same pass as the envelope, and the
// old object only when a rule asks for it. Errors never quote the body.
func decodeReview(body []byte, withObjects bool) (*request, error) {
	r := &request{}
	if !withObjects {
		r.unreadable = errTooComplex
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	err := eachMember(dec, func(name string) error {
		if name != "request" {
			return dec.SkipValue()
		}
		return eachMember(dec, func(name string) error { return r.readMember(dec, name, body) })
	})
	if errors.Is(err, tree.ErrTooDeep) && withObjects {
		r, err = decodeReview(body, false)
		if err == nil {
			r.unreadable = tree.ErrTooDeep
		}
		return r, err
	}
	if err == nil {
		if _, end := dec.ReadToken(); !errors.Is(end, io.EOF) {
			err = errors.New("trailing text")
		}
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("unexpected JSON at byte %d", dec.InputOffset())
	case r.uid == "":
		return nil, errors.New("request.uid is missing")
	case r.Object == nil && r.unreadable == nil:
		r.unreadable = errNoObject
	}
	return r, nil
}

func eachMember(dec *jsontext.Decoder, visit func(name string) error) error {
	if token, err := dec.ReadToken(); err != nil || token.Kind() != '{' {
		return errors.Join(err, errors.New("not an object"))
	}
	for {
		token, err := dec.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		if err := visit(token.String()); err != nil {
			return err
		}
	}
}

func (r *request) readMember(dec *jsontext.Decoder, name string, body []byte) error {
	switch name {
	case "oldObject":
		return r.deferOld(dec, body)
	case "uid", "operation", "subResource":
		if dec.PeekKind() != '"' {
			return dec.SkipValue()
		}
	case "object", "userInfo", "options":
		if r.unreadable != nil {
			return dec.SkipValue()
		}
	default:
		return dec.SkipValue()
	}
	value, err := tree.Read(dec)
	switch name {
	case "uid":
		r.uid = tree.String(value)
	case "operation":
		r.operation = tree.String(value)
	case "subResource":
		r.Subresource = tree.String(value)
	case "object":
		r.Object = tree.Map(value)
	case "userInfo":
		r.User, r.Groups = tree.String(value, "username"), tree.Strings(value, "groups")
	case "options":
		r.FieldManager = tree.String(value, "fieldManager")
	}
	return err
}

func (r *request) deferOld(dec *jsontext.Decoder, body []byte) error {
	raw, err := dec.ReadValue()
	if err != nil || raw.Kind() != '{' {
		return err
	}
	end := int(dec.InputOffset())
	text := body[end-len(raw) : end]
	r.LoadOld = func() rules.Object {
		old, err := tree.Decode(text)
		if err != nil {
			r.unreadable = errors.New("the old object cannot be read")
		}
		return old
	}
	return nil
}
