package lint

import (
	"fmt"

	"github.com/trimtab-dev/trimtab/internal/lint/convert"
	"github.com/trimtab-dev/trimtab/internal/lint/source"
	"github.com/trimtab-dev/trimtab/internal/lint/yamledit"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// An Outcome says what a Note is about.
type Outcome string

// The outcomes.
const (
	Fixed Outcome = "fixed"
	// Left is a repair or conversion that was not made.
	Left Outcome = "left"
	// Noted is something to know about what was changed.
	Noted Outcome = "note"
)

// A Note is one line of what Fix has to say. Line refers to the file before it changed.
type Note struct {
	File    string
	Line    int
	Outcome Outcome
	Text    string
}

// A Fixer writes repairs into the text of files.
type Fixer struct {
	engine *rules.Engine
	facts  rules.Facts
	// converter is nil unless Compositions are converted for a later Crossplane.
	converter *convert.Converter
}

// NewFixer returns a Fixer for the inputs. crossplaneVersion may be "".
func NewFixer(in *Inputs, engine *rules.Engine, crossplaneVersion string) (*Fixer, error) {
	f := &Fixer{engine: engine, facts: in.Facts()}
	if crossplaneVersion == "" {
		return f, nil
	}
	packages := map[string]string{}
	in.each(func(_ *source.File, _ *source.Chunk, item source.Item) {
		if ref := rules.RefOf(item.Object); ref.GroupKind == rules.FunctionKind {
			packages[ref.Name] = tree.String(item.Object, "spec", "package")
		}
	})
	var err error
	f.converter, err = convert.New(crossplaneVersion, engine.Policy(), f.facts, packages)
	return f, err
}

// Fix changes the file's chunks in memory.
func (f *Fixer) Fix(file *source.File) []Note {
	var notes []Note
	for i, original := range file.Chunks {
		for _, item := range original.Items() {
			job := &fixing{Fixer: f, file: file.Name, original: original, chunk: file.Chunks[i], at: item.At}
			if job.convert() {
				job.repair()
			}
			file.Chunks[i], notes = job.chunk, append(notes, job.notes...)
		}
	}
	return notes
}

// A fixing is the work on one object.
type fixing struct {
	*Fixer
	file            string
	original, chunk *source.Chunk
	at              rules.Path
	notes           []Note
}

func (j *fixing) object() rules.Object {
	object, _ := j.at.Get(j.chunk.Value)
	return tree.Map(object)
}

func (j *fixing) note(path rules.Path, outcome Outcome, text string) {
	line, _ := j.original.Locate(j.at.Join(path))
	j.notes = append(j.notes, Note{File: j.file, Line: line, Outcome: outcome, Text: text})
}

func (j *fixing) apply(edits []rules.Edit) error {
	placed := make([]rules.Edit, len(edits))
	for i, edit := range edits {
		if edit.Path = j.at.Join(edit.Path); edit.From != nil {
			edit.From = j.at.Join(edit.From)
		}
		placed[i] = edit
	}
	chunk, err := yamledit.Apply(j.chunk, placed)
	if err == nil {
		j.chunk = chunk
	}
	return err
}

// convert reports whether the object is now fit for the wanted Crossplane.
func (j *fixing) convert() bool {
	if j.converter == nil || rules.RefOf(j.object()).GroupKind != rules.CompositionKind {
		return true
	}
	conversion, err := j.converter.Convert(j.object())
	if err == nil && len(conversion.Edits) > 0 {
		err = j.apply(conversion.Edits)
	}
	if err != nil {
		j.note(rules.NewPath("spec"), Left, "not converted: "+err.Error())
		return false
	}
	if len(conversion.Edits) > 0 {
		j.note(rules.NewPath("spec"), Fixed, "converted for Crossplane "+j.converter.Version)
	}
	for _, difference := range conversion.Differences {
		j.note(difference.Path, Noted, difference.Text)
	}
	return true
}

func (j *fixing) repair() {
	result := j.engine.Fix(rules.Request{Object: j.object(), Origin: rules.File}, j.facts)
	for _, d := range result.Decisions {
		if d.Action != rules.ActionRepair {
			j.note(d.Path, Noted, d.String())
		} else if err := j.apply(d.Repair); err != nil {
			j.note(d.Path, Left, fmt.Sprintf("%s: %s: %s; edit it by hand. %s", d.Rule, d.Path, err, d.Message))
		} else {
			j.note(d.Path, Fixed, fmt.Sprintf("%s: %s", d.Rule, d.Path))
		}
	}
	for _, failure := range result.Failures {
		j.note(nil, Left, failure.Rule+": the rule failed and was skipped: "+failure.Cause)
	}
}
