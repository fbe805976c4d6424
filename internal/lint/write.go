package lint

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/trimtab-dev/trimtab/internal/lint/report"
	"github.com/trimtab-dev/trimtab/internal/lint/source"
)

// Save replaces a file in one step, through a link and with its permissions.
func Save(file *source.File) error {
	data, err := file.Encode()
	if err != nil {
		return fmt.Errorf("cannot encode it: %w", err)
	}
	path, err := filepath.EvalSymlinks(file.Name)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is not a writable file")
	}
	switch current, err := os.ReadFile(path); {
	case err != nil:
		return err
	case bytes.Equal(current, data):
		// Another link to it has been fixed already.
		return nil
	case !bytes.Equal(current, file.Original):
		return errors.New("it changed while it was being fixed")
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".trimtab-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary.Name()) }()
	_, err = temporary.Write(data)
	if err := errors.Join(err, temporary.Chmod(info.Mode().Perm()), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}

// Diff returns a unified diff between two states of a file's chunks, without any Secret's values.
func Diff(name string, before, after []*source.Chunk) string {
	name = report.Plain(strings.TrimPrefix(filepath.ToSlash(name), "/"))
	return udiff.Unified("a/"+name, "b/"+name, shown(before), shown(after))
}

func shown(chunks []*source.Chunk) string {
	var b strings.Builder
	for _, chunk := range chunks {
		secret, starts := chunk.SecretLines(), append(chunk.Starts(), len(chunk.Text))
		for i := range len(starts) - 1 {
			whole, text := chunk.Text[starts[i]:starts[i+1]], chunk.LineText(i+1)
			if secret[i+1] && text != "" {
				b.WriteString("# (a Secret's value)")
			} else {
				b.WriteString(report.Plain(text))
			}
			b.WriteString(whole[len(text):])
		}
	}
	return b.String()
}
