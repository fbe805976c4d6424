package tree

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// JSON renders v on one line with sorted keys.
func JSON(v any) string {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		// Only NaN and the infinities get here, which YAML can spell.
		return fmt.Sprint(v)
	}
	return string(bytes.TrimSuffix(buf.Bytes(), []byte("\n")))
}
