// Package lint runs the rules on files, and writes their repairs back.
package lint

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/facts"
	"github.com/trimtab-dev/trimtab/internal/lint/report"
	"github.com/trimtab-dev/trimtab/internal/lint/source"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Stdin is the path, and the name in reports, of standard input.
const Stdin = "-"

// Inputs are the files of one run.
type Inputs struct {
	Files  []*source.File
	Errors []report.Error
	seen   map[string]bool
}

// Load reads files, the manifests below folders, and standard input.
func Load(paths []string, stdin io.Reader) *Inputs {
	in := &Inputs{seen: map[string]bool{}}
	for _, path := range paths {
		if path == Stdin {
			if in.first(Stdin) {
				in.Add(source.Read(Stdin, stdin))
			}
		} else if info, err := os.Stat(path); err != nil {
			in.fail(path, err)
		} else if info.IsDir() {
			in.addFolder(path)
		} else {
			in.addFile(path)
		}
	}
	return in
}

// Add takes in a file that has been read.
func (in *Inputs) Add(file *source.File) {
	in.Files = append(in.Files, file)
	for _, problem := range file.Problems {
		in.Errors = append(in.Errors, report.Error{File: file.Name, Line: problem.Line, Message: problem.Cause})
	}
}

func (in *Inputs) first(key string) bool {
	first := !in.seen[key]
	in.seen[key] = true
	return first
}

func (in *Inputs) fail(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	in.Errors = append(in.Errors, report.Error{File: path, Message: "cannot read it: " + err.Error()})
}

func (in *Inputs) addFolder(root string) {
	// The separator makes the walk enter a root that is a link.
	root += string(filepath.Separator)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			in.fail(path, err)
		case entry.IsDir() && path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return filepath.SkipDir
		case entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
		case entry.Type().IsRegular():
			in.addFile(path)
		default:
			// A link may lead to a pipe or a device, which would never end.
			if info, err := os.Stat(path); err != nil {
				in.fail(path, err)
			} else if info.Mode().IsRegular() {
				in.addFile(path)
			}
		}
		return nil
	})
}

func (in *Inputs) addFile(path string) {
	if absolute, err := filepath.Abs(path); err == nil && !in.first(absolute) {
		return
	}
	file, err := os.Open(path) //nolint:gosec // The user names the file.
	if err != nil {
		in.fail(path, err)
		return
	}
	defer func() { _ = file.Close() }()
	in.Add(source.Read(path, file))
}

func (in *Inputs) each(visit func(*source.File, *source.Chunk, source.Item)) {
	for _, file := range in.Files {
		for _, chunk := range file.Chunks {
			for _, item := range chunk.Items() {
				visit(file, chunk, item)
			}
		}
	}
}

// Facts summarises the files. What they lack is Unknown, and so is an object
// that two of them define differently, as overlays do.
func (in *Inputs) Facts() *facts.Index {
	index := facts.NewIndex()
	// The Compositions given are taken as all there are, so that a label match can be followed.
	index.SetComplete(rules.CompositionKind, true)
	defined := map[rules.Ref]*facts.Entry{}
	in.each(func(_ *source.File, _ *source.Chunk, item source.Item) {
		entry := facts.Summarize(item.Object)
		if entry == nil || entry.Ref.Name == "" {
			return
		}
		if earlier, again := defined[entry.Ref]; !again {
			defined[entry.Ref] = entry
			index.Put(entry)
		} else if !reflect.DeepEqual(earlier, entry) {
			index.Delete(entry.Ref)
			index.SetComplete(entry.Ref.GroupKind, false)
		}
	})
	return index
}
