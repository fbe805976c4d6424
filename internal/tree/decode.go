package tree

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxDepth bounds the nesting of maps and lists, and so every walk over them.
	MaxDepth = 256

	// Up to maxRepeats maps and lists are remembered, if they are long and shallow enough.
	maxRepeats, minRepeat, repeatDepth = 48, 256, 8
)

// ErrTooDeep is returned for a value past MaxDepth.
var ErrTooDeep = fmt.Errorf("it is nested more than %d levels deep", MaxDepth)

// Decode reads one JSON object. Numbers become int64 where they fit and
// float64 otherwise, as in the API server. An error never quotes the text.
func Decode(data []byte) (map[string]any, error) {
	return (&decoder{text: string(data)}).document()
}

// DecodeShared is Decode for a document that repeats itself, as a review's
// object and oldObject do. Repeated parts are decoded once and shared, so the
// result must not be changed.
func DecodeShared(data []byte) (map[string]any, error) {
	return (&decoder{text: string(data), seen: make([]span, 0, maxRepeats/2), empty: map[string]any{}}).document()
}

// A decoder exists because decoding is most of a review's cost: unlike the
// libraries, it cuts strings out of one copy of the text and can skip repeats.
type decoder struct {
	text  string
	at    int
	depth int
	err   error
	// seen and empty are nil unless values may be shared.
	seen  []span
	empty map[string]any
	// items is a stack on which lists are collected, so that each is allocated once.
	items []any
}

type span struct {
	text  string
	depth int
	value any
}

func (d *decoder) document() (map[string]any, error) {
	value := d.value()
	if d.peek(); d.at < len(d.text) {
		d.fail()
	}
	object, ok := value.(map[string]any)
	if d.err == nil && !ok {
		return nil, errors.New("it is not a JSON object")
	}
	if d.err != nil {
		return nil, d.err
	}
	return object, nil
}

// fail moves to the end of the text, where every loop stops.
func (d *decoder) fail() any {
	if d.err == nil {
		d.err = fmt.Errorf("unexpected JSON at byte %d", d.at)
	}
	d.at = len(d.text)
	return nil
}

// peek skips white space and returns the next byte, or 0.
func (d *decoder) peek() byte {
	for ; d.at < len(d.text); d.at++ {
		if c := d.text[d.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (d *decoder) take(c byte) bool {
	if d.peek() != c {
		return false
	}
	d.at++
	return true
}

func (d *decoder) value() any {
	switch d.peek() {
	case '"':
		return d.string()
	case '{', '[':
		return d.container()
	case 't':
		return d.word("true", true)
	case 'f':
		return d.word("false", false)
	case 'n':
		return d.word("null", nil)
	}
	return d.number()
}

func (d *decoder) word(text string, value any) any {
	if !strings.HasPrefix(d.text[d.at:], text) {
		return d.fail()
	}
	d.at += len(text)
	return value
}

func (d *decoder) number() any {
	rest := d.text[d.at:]
	text := rest[:len(rest)-len(strings.TrimLeft(rest, "+-.0123456789eE"))]
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		d.at += len(text)
		return n
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return d.fail()
	}
	d.at += len(text)
	return f
}

func (d *decoder) string() string {
	start, text := d.at, d.text
	escaped := false
	for end := start + 1; end < len(text); end++ {
		switch text[end] {
		case '\\':
			escaped = true
			end++
		case '"':
			if d.at = end + 1; !escaped {
				return text[start+1 : end]
			}
			// Invalid UTF-8 is an error too, but it has been replaced and the rest decoded.
			unquoted, _ := jsontext.AppendUnquote(make([]byte, 0, end-start), text[start:d.at])
			return string(unquoted)
		}
	}
	d.fail()
	return ""
}

func (d *decoder) container() (value any) {
	if d.depth == MaxDepth {
		d.err = ErrTooDeep
		return d.fail()
	}
	rest, shallow := d.text[d.at:], d.depth < repeatDepth
	for i := 0; shallow && i < len(d.seen); i++ {
		if earlier := &d.seen[i]; earlier.depth == d.depth && strings.HasPrefix(rest, earlier.text) {
			d.at += len(earlier.text)
			return earlier.value
		}
	}
	d.at, d.depth = d.at+1, d.depth+1
	if rest[0] == '{' {
		value = d.object()
	} else {
		value = d.list()
	}
	d.depth--
	if text := rest[:len(rest)-len(d.text[d.at:])]; shallow && d.seen != nil && len(d.seen) < maxRepeats && len(text) >= minRepeat {
		d.seen = append(d.seen, span{text, d.depth, value})
	}
	return value
}

func (d *decoder) object() any {
	if d.take('}') {
		if d.empty != nil {
			return d.empty
		}
		return map[string]any{}
	}
	object := map[string]any{}
	for more := true; more; more = d.take(',') {
		if d.peek() != '"' {
			return d.fail()
		}
		key := d.string()
		if !d.take(':') {
			return d.fail()
		}
		object[key] = d.value()
	}
	if !d.take('}') {
		return d.fail()
	}
	return object
}

func (d *decoder) list() any {
	if d.take(']') {
		return []any{}
	}
	start := len(d.items)
	for more := true; more; more = d.take(',') {
		item := d.value()
		d.items = append(d.items, item)
	}
	list := append(make([]any, 0, len(d.items)-start), d.items[start:]...)
	if d.items = d.items[:start]; !d.take(']') {
		return d.fail()
	}
	return list
}
