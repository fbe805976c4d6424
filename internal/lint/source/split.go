package source

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// split cuts a file at its document separators, as kubectl does before it
// parses, so that one broken document does not hide the others.
func split(text string) []*Chunk {
	if chunks := splitJSON(text); chunks != nil {
		return chunks
	}
	var chunks []*Chunk
	start, line := 0, 1
	cut := func(end int, inert bool) {
		if end > start {
			chunks = append(chunks, &Chunk{Text: text[start:end], Line: line, inert: inert})
			line += len(LineStarts(text[start:end])) - 1
			start = end
		}
	}
	for at := 0; at < len(text); {
		end := len(text)
		if next := strings.IndexByte(text[at:], '\n'); next >= 0 {
			end = at + next + 1
		}
		if rest, ok := strings.CutPrefix(text[at:end], "---"); ok && (rest == "" || strings.ContainsRune(" \t\r\n#", rune(rest[0]))) {
			cut(at, onlyDirectives(text[start:at]))
			if rest = strings.TrimSpace(rest); rest == "" || (rest[0] == '#' && !strings.Contains(rest, "\r")) {
				cut(end, true)
			}
		}
		at = end
	}
	cut(len(text), false)
	return chunks
}

func onlyDirectives(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '%' && line[0] != '#' {
			return false
		}
	}
	return true
}

// splitJSON returns one chunk for each value of a JSON stream, or nil for anything else.
func splitJSON(text string) []*Chunk {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return nil
	}
	var chunks []*Chunk
	dec := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	for start, line := 0, 1; ; {
		err := dec.SkipValue()
		if errors.Is(err, io.EOF) {
			chunks[len(chunks)-1].Text += text[start:]
			return chunks
		}
		if err != nil {
			return nil
		}
		end := int(dec.InputOffset())
		chunks = append(chunks, &Chunk{Text: text[start:end], Line: line, JSON: true})
		line += len(LineStarts(text[start:end])) - 1
		start = end
	}
}

// LineStarts returns the offset of each line, with the line breaks that the YAML parser counts.
func LineStarts(text string) []int {
	starts := make([]int, 1, 1+len(text)/32)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c > '\r' && c < 0xC2:
		case c == '\n', c == '\r' && !strings.HasPrefix(text[i+1:], "\n"):
			starts = append(starts, i+1)
		case strings.HasPrefix(text[i:], "\u0085"):
			starts = append(starts, i+2)
		case strings.HasPrefix(text[i:], "\u2028"), strings.HasPrefix(text[i:], "\u2029"):
			starts = append(starts, i+3)
		}
	}
	return starts
}
