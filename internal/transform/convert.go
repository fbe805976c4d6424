package transform

import (
	"strconv"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

func compileConvert(settings map[string]any) Transform {
	if format := tree.String(settings, "format"); format != "" && format != "none" {
		return unmodelled()
	}
	switch tree.String(settings, "toType") {
	case "string":
		return Transform{Apply: toString}
	case "int", "int64":
		return Transform{Apply: toInteger}
	case "float64":
		return Transform{Apply: toFloat}
	case "bool":
		return Transform{Traits: Bounds, Apply: toBool}
	}
	return unmodelled()
}

func toString(v any) (any, error) {
	switch x := v.(type) {
	case string:
		return x, nil
	case bool:
		return strconv.FormatBool(x), nil
	case int64:
		return strconv.FormatInt(x, 10), nil
	case float64:
		return strconv.FormatFloat(x, 'f', -1, 64), nil
	}
	return nil, ErrFails
}

func toInteger(v any) (any, error) {
	switch x := v.(type) {
	case string:
		return strconv.ParseInt(x, 10, 64)
	case int64:
		return x, nil
	case float64:
		return int64(x), nil
	case bool:
		if x {
			return int64(1), nil
		}
		return int64(0), nil
	}
	return nil, ErrFails
}

func toFloat(v any) (any, error) {
	switch x := v.(type) {
	case string:
		return strconv.ParseFloat(x, 64)
	case float64:
		return x, nil
	}
	n, err := toInteger(v)
	return Floats(n), err
}

func toBool(v any) (any, error) {
	switch x := v.(type) {
	case string:
		return strconv.ParseBool(x)
	case bool:
		return x, nil
	case int64, float64:
		return tree.Equal(x, int64(1)), nil
	}
	return nil, ErrFails
}
