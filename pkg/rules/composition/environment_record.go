package composition

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/ownership"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var (
	recordField = rules.NewPath("metadata", "annotations", compose.MovedAnnotation)
	copiesField = rules.NewPath("environment", "patches")
)

// A record is the mark of an earlier move, with the step that carries it.
type record struct {
	index          int
	step           string
	input          map[string]any
	text           string
	count          int
	copied, source string
}

func recordText(copies, source []any) string {
	return fmt.Sprintf("v1:%d:%s:%s", len(copies), tree.Hash(copies), tree.Hash(source))
}

func recordsIn(object rules.Object) []record {
	var records []record
	for i, step := range tree.List(object, "spec", "pipeline") {
		r := record{index: i, step: tree.String(step, "step"), input: tree.Map(step, "input")}
		if r.text = tree.String(r.input, "metadata", "annotations", compose.MovedAnnotation); r.text == "" {
			continue
		}
		if parts := strings.Split(r.text, ":"); len(parts) == 4 && parts[0] == "v1" {
			r.count, _ = strconv.Atoi(parts[1])
			r.copied, r.source = parts[2], parts[3]
		}
		records = append(records, r)
	}
	return records
}

// copies returns the recorded patches, if the list still starts with them.
func (r record) copies() []any {
	patches := tree.List(r.input, "environment", "patches")
	if r.count < 1 || r.count > len(patches) || tree.Hash(patches[:r.count]) != r.copied {
		return nil
	}
	return patches[:r.count]
}

// listIsWriters reports whether this server-side apply sent the step's whole
// list, so that even patches which equal the copies are the author's.
func (r record) listIsWriters(in *rules.Input) bool {
	applier, _ := ownership.Of(in.Object).Applier(in.FieldManager)
	for key, fields := range applier.At("spec", "pipeline") {
		item, err := tree.Decode([]byte(strings.TrimPrefix(key, "k:")))
		if err == nil && item["step"] == r.step {
			return ownership.Below(tree.Map(fields), "input", "environment", "patches") != nil
		}
	}
	return false
}

// undo removes the record and, if asked, the copies.
func (r record) undo(withCopies bool) []rules.Edit {
	at := rules.NewPath("spec", "pipeline").Index(r.index).Field("input")
	edits := []rules.Edit{{Op: rules.Remove, Path: at.Join(widenWhileAlone(r.input, recordField))}}
	if !withCopies || len(r.copies()) == 0 {
		return edits
	}
	if r.count == len(tree.List(r.input, "environment", "patches")) {
		return append(edits, rules.Edit{Op: rules.Remove, Path: at.Join(widenWhileAlone(r.input, copiesField))})
	}
	for range r.count {
		edits = append(edits, rules.Edit{Op: rules.Remove, Path: at.Join(copiesField).Index(0)})
	}
	return edits
}

// widenWhileAlone climbs to the highest map that holds nothing but the field.
func widenWhileAlone(root map[string]any, field rules.Path) rules.Path {
	for len(field) > 1 {
		parent, _ := field[:len(field)-1].Get(root)
		if len(tree.Map(parent)) > 1 {
			break
		}
		field = field[:len(field)-1]
	}
	return field
}

// withoutEarlierMove returns the Composition as its author wrote it, and the edits that make it so.
func withoutEarlierMove(in *rules.Input) (*compose.Composition, []rules.Edit) {
	c := compose.Of(in)
	var edits []rules.Edit
	for _, r := range recordsIn(in.Object) {
		// With an unchanged source this may be a second invocation, which sees its own copies.
		ours := r.source == tree.Hash(sourceOf(in.Object)) || !r.listIsWriters(in)
		edits = append(edits, r.undo(ours)...)
		if step := c.Steps[r.index]; ours && step.Kind == compose.PatchAndTransform {
			c = c.WithEnvPatches(r.index, step.EnvPatches[len(r.copies()):])
		}
	}
	return c, edits
}

// place returns the edits that undo an earlier move and put copies first in a
// step, or none if that is how things already are.
func place(in *rules.Input, undo []rules.Edit, step *compose.Step, copies, source []any) []rules.Edit {
	text := recordText(copies, source)
	if records := recordsIn(in.Object); len(records) == 1 && records[0].index == step.Index && records[0].text == text && len(records[0].copies()) > 0 {
		return nil
	}
	edits := undo
	for i, patch := range copies {
		edits = append(edits, rules.Edit{Op: rules.Insert, Path: step.Path.Join(copiesField).Index(i), Value: patch, From: sourcePath.Index(i)})
	}
	if in.Origin != rules.File {
		edits = append(edits, rules.Edit{Path: step.Path.Join(recordField), Value: text})
	}
	return edits
}
