package transform

import (
	"crypto/sha1" //nolint:gosec // It models the ToSha1 transform.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/adler32"
	"regexp"
	"strconv"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// maxResult bounds a result whose size is a product of two inputs.
const maxResult = 1 << 20

var (
	verbPattern = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)
	// plainVerb keeps all of its argument and pads it by little.
	plainVerb = regexp.MustCompile(`^%(\[\d+\])?[-+0 ]?\d{0,2}[svdq%]$`)
	// hugeVerb can pad its argument to a megabyte.
	hugeVerb = regexp.MustCompile(`\d{4}|\*`)
)

func compileString(settings map[string]any) Transform {
	trim := tree.String(settings, "trim")
	switch tree.String(settings, "type") {
	case "", "Format":
		format, ok := settings["fmt"].(string)
		if !ok {
			return failing()
		}
		combine := Format(format)
		return Transform{Traits: combine.Traits, Apply: func(v any) (any, error) { return combine.Apply([]any{v}) }}
	case "Convert":
		return compileConversion(tree.String(settings, "convert"))
	case "TrimPrefix":
		return Transform{Traits: Trims, Trimmed: len(trim), Apply: onText(func(s string) string { return strings.TrimPrefix(s, trim) })}
	case "TrimSuffix":
		return Transform{Traits: Trims, Trimmed: len(trim), Apply: onText(func(s string) string { return strings.TrimSuffix(s, trim) })}
	case "Regexp":
		return compileRegexp(tree.Map(settings, "regexp"))
	case "Replace":
		return compileReplace(tree.String(settings, "replace", "search"), tree.String(settings, "replace", "replace"))
	case "Join":
		return compileJoin(tree.String(settings, "join", "separator"))
	}
	return unmodelled()
}

// Format returns the transform of a Combine. It takes the list of variables.
func Format(format string) Transform {
	t := Transform{}
	verbs := verbPattern.FindAllString(format, -1)
	for _, verb := range verbs {
		if hugeVerb.MatchString(verb) || len(verbs) > 64 {
			return unmodelled()
		}
		if !plainVerb.MatchString(verb) {
			t.Traits = Bounds
		}
	}
	t.Apply = func(v any) (any, error) { return fmt.Sprintf(format, tree.List(v)...), nil }
	return t
}

// FormatsInteger reports whether a format has a verb that only takes an integer.
func FormatsInteger(format string) bool {
	for _, verb := range verbPattern.FindAllString(format, -1) {
		if strings.HasSuffix(verb, "d") {
			return true
		}
	}
	return false
}

func onText(change func(string) string) func(any) (any, error) {
	return func(v any) (any, error) { return change(fmt.Sprint(v)), nil }
}

func compileConversion(name string) Transform {
	switch name {
	case "ToUpper":
		return Transform{Apply: onText(strings.ToUpper)}
	case "ToLower":
		return Transform{Apply: onText(strings.ToLower)}
	case "ToJson":
		return Transform{Apply: func(v any) (any, error) { return string(marshal(v)), nil }}
	case "ToBase64":
		return Transform{Apply: onText(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) })}
	case "FromBase64":
		return Transform{Traits: Bounds, Apply: func(v any) (any, error) {
			decoded, err := base64.StdEncoding.DecodeString(fmt.Sprint(v))
			// Invalid UTF-8 is replaced when the value is stored.
			return string([]rune(string(decoded))), err
		}}
	case "ToSha1":
		return digest(0, func(b []byte) string { return fmt.Sprintf("%x", sha1.Sum(b)) }) //nolint:gosec // As above.
	case "ToSha256":
		return digest(0, func(b []byte) string { return fmt.Sprintf("%x", sha256.Sum256(b)) })
	case "ToSha512":
		return digest(0, func(b []byte) string { return fmt.Sprintf("%x", sha512.Sum512(b)) })
	case "ToAdler32":
		return digest(Bounds, func(b []byte) string { return strconv.FormatUint(uint64(adler32.Checksum(b)), 10) })
	}
	return unmodelled()
}

func digest(traits Traits, sum func([]byte) string) Transform {
	return Transform{Traits: traits, Apply: func(v any) (any, error) {
		if s, ok := v.(string); ok {
			return sum([]byte(s)), nil
		}
		return sum(marshal(v)), nil
	}}
}

// marshal escapes HTML characters, as the real transform does and tree.JSON does not.
func marshal(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		return nil
	}
	return data
}

func compileRegexp(settings map[string]any) Transform {
	re, err := regexp.Compile(tree.String(settings, "match"))
	if err != nil {
		return failing()
	}
	group, _ := tree.Int(settings, "group")
	return Transform{Traits: Bounds | Matches, Apply: func(v any) (any, error) {
		groups := re.FindStringSubmatch(fmt.Sprint(v))
		if group < 0 || group >= int64(len(groups)) {
			return nil, ErrFails
		}
		return groups[group], nil
	}}
}

func compileReplace(search, replacement string) Transform {
	return Transform{Traits: Bounds | Matches, Apply: func(v any) (any, error) {
		text := fmt.Sprint(v)
		if search == "" || strings.Count(text, search)*len(replacement) > maxResult {
			return nil, ErrFails
		}
		return strings.ReplaceAll(text, search, replacement), nil
	}}
}

func compileJoin(separator string) Transform {
	if len(separator) > 1 {
		// The function leaves part of a longer separator at the end; Crossplane does not.
		return unmodelled()
	}
	return Transform{Apply: func(v any) (any, error) {
		items, ok := v.([]any)
		if !ok {
			return nil, ErrFails
		}
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = fmt.Sprint(item)
		}
		return strings.Join(texts, separator), nil
	}}
}
