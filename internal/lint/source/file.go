// Package source reads manifests as people save them, with the meaning that
// kubectl gives them and the position of every field.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// MaxSize is the largest file that is read.
const MaxSize = 32 << 20

const byteOrderMark = "\uFEFF"

// A File is one input, decoded to UTF-8.
type File struct {
	Name string
	// Original is the file as it was read.
	Original []byte
	// Chunks are its documents. Their texts add up to the whole file.
	Chunks   []*Chunk
	Problems []Problem

	// codec is nil for UTF-8.
	codec encoding.Encoding
	mark  bool
}

// A Problem is why a file, or one document in it, cannot be read.
type Problem struct {
	// Line is 0 if the problem is with the whole file.
	Line  int
	Cause string
}

func (p *Problem) Error() string { return p.Cause }

// Read reads a whole input. What goes wrong is among the file's Problems.
func Read(name string, r io.Reader) *File {
	f := &File{Name: name}
	var err error
	if f.Original, err = io.ReadAll(io.LimitReader(r, MaxSize+1)); err != nil {
		return f.failed(0, "cannot read it: "+err.Error())
	}
	if len(f.Original) > MaxSize {
		return f.failed(0, fmt.Sprintf("it is larger than %d MiB", MaxSize>>20))
	}
	text, err := f.decode()
	if err != nil {
		return f.failed(0, err.Error())
	}
	aliasBudget := MaxAliased
	for _, chunk := range split(text) {
		f.Chunks = append(f.Chunks, chunk)
		if problem := chunk.parse(&aliasBudget); problem != nil {
			f.Problems = append(f.Problems, *problem)
		}
	}
	return f
}

func (f *File) failed(line int, cause string) *File {
	f.Problems = append(f.Problems, Problem{Line: line, Cause: cause})
	return f
}

func (f *File) decode() (string, error) {
	data := f.Original
	// Without a mark, UTF-16 shows in the zero byte of its first ASCII character.
	switch {
	case len(data) < 2:
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), data[0] != 0 && data[1] == 0:
		f.codec = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), data[0] == 0 && data[1] != 0:
		f.codec = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	if f.codec != nil {
		var err error
		if data, err = f.codec.NewDecoder().Bytes(data); err != nil || len(f.Original)%2 != 0 || bytes.ContainsRune(data, 0) {
			return "", errors.New("it is neither UTF-8 nor UTF-16 text")
		}
	}
	data, f.mark = bytes.CutPrefix(data, []byte(byteOrderMark))
	return string(data), nil
}

// Text returns the file's current text.
func (f *File) Text() string {
	var text []byte
	for _, chunk := range f.Chunks {
		text = append(text, chunk.Text...)
	}
	return string(text)
}

// Encode returns the current text in the file's own encoding.
func (f *File) Encode() ([]byte, error) {
	text := f.Text()
	if f.mark {
		text = byteOrderMark + text
	}
	if f.codec == nil {
		return []byte(text), nil
	}
	return f.codec.NewEncoder().Bytes([]byte(text))
}

// firstUnprintable returns the offset of the first byte that YAML does not allow, or -1.
func firstUnprintable(text string) int {
	for i, r := range text {
		_, size := utf8.DecodeRuneInString(text[i:])
		if (r == utf8.RuneError && size == 1) || (r < ' ' && r != '\t' && r != '\n' && r != '\r') || (r >= 0x7F && r < 0xA0 && r != 0x85) {
			return i
		}
	}
	return -1
}
