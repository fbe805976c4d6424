package convert

import (
	"errors"
	"fmt"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

func (j *job) toPipeline() {
	for _, t := range j.before.Templates() {
		if t.Unnamed {
			j.err = fmt.Errorf("%s has no name; name every resource and let the XRs reconcile first, or Pipeline mode would not recognise what they have composed", t.Path())
			return
		}
	}
	if len(tree.List(j.object, "spec", "pipeline")) > 0 {
		j.err = errors.New("it has both resources and a pipeline that Resources mode ignores; remove one")
		return
	}
	j.edit(rules.Edit{Path: spec.Field("mode"), Value: "Pipeline"})
	input := j.addStep(0, patchAndTransform, "pt.fn.crossplane.io/v1beta1", "Resources")
	for _, field := range []string{"patchSets", "resources"} {
		j.copyField(spec.Field(field), input.Field(field))
	}
	j.edit(rules.Edit{Op: rules.Remove, Path: spec.Field("resources")}, rules.Edit{Op: rules.Remove, Path: spec.Field("patchSets")})
}

// dropRemovedFields takes out what Crossplane 2's schema lacks.
func (j *job) dropRemovedFields() {
	for _, field := range []string{"resources", "patchSets"} {
		if value, there := spec.Field(field).Get(j.object); there && len(tree.List(value)) > 0 && j.err == nil {
			j.err = fmt.Errorf("spec.%s is ignored in Pipeline mode and refused by Crossplane 2; move it into a step or remove it", field)
		} else if there {
			j.edit(rules.Edit{Op: rules.Remove, Path: spec.Field(field)})
		}
	}
	store := spec.Field("publishConnectionDetailsWithStoreConfigRef")
	if _, there := store.Get(j.object); there {
		j.edit(rules.Edit{Op: rules.Remove, Path: store})
		j.differs(store, "Crossplane 2 has no external secret stores, so this field is removed.")
	}
}

// compareModes names what the function does otherwise than Resources mode.
func (j *job) compareModes() {
	j.differs(spec.Field("resources"), "Pipeline mode applies server-side: a field that leaves a base, or whose optional source is missing, now leaves the composed resource.")
	for _, t := range j.before.Templates() {
		if name := rules.NewPath("metadata", "name"); rules.RefOf(t.Base).Name != "" && !t.Patched(name) {
			j.differs(t.BasePath(name), "Resources mode discarded this name; the function gives it to the resource of every new XR.")
		}
	}
	for _, p := range j.before.Steps[0].Declared[len(j.before.Steps[0].EnvPatches):] {
		j.compareXRWrite(p)
		switch {
		case p.FormatsFloatAsInteger():
			j.differs(p.Path(), "A function gets numbers as floats, so %%d now gives %%!d(float64=...); use %%v.")
		case p.Merge.Enabled:
			j.differs(p.Path(), "This patch now merges with the rendered base only, no longer with the live resource.")
		case p.Required:
			j.differs(p.Path(), "A missing Required source now only holds back a resource that does not exist yet.")
		case p.To == compose.Environment:
			j.differs(p.Path(), "This patch now reads the observed resource, not the rendered one.")
		}
	}
}

func (j *job) compareXRWrite(p *compose.Patch) {
	switch {
	case p.To != compose.XR:
	case p.Target[0].Key != "status":
		j.differs(p.Path(), "A function can only write an XR's status, so %s is not written.", p.Target)
	case p.From == compose.Environment && !j.before.Pipeline:
		j.differs(p.Path(), "Resources mode lost this write to %s; it now arrives.", p.Target)
	}
}
