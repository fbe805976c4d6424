package object

import (
	"fmt"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// SiblingName finds a reference to a name that only a sibling's base gives.
// It reads the bases' names and references, and the patches to either.
func SiblingName() rules.Rule {
	return rules.Rule{
		ID:      "sibling-name",
		Summary: "A composed Object refers to a sibling by a name that is discarded",
		Explanation: "Resources mode, and function-patch-and-transform before v0.4, discard `metadata.name` in a base and generate a name. " +
			"A reference to the written name never resolves.\n\nIt passes if a patch sets the sibling's name or the reference's.",
		Subjects: rules.Compositions,
		Default:  rules.ModeWarn,
		Check:    checkSiblingName,
	}
}

func checkSiblingName(in *rules.Input) []rules.Finding {
	templates := compose.Of(in).Templates()
	discarded := map[rules.Ref]*compose.Template{}
	for _, t := range templates {
		if ref := rules.RefOf(t.Base); t.Live() && ref.Name != "" && !keepsName(t) && !t.Patched(namePath) {
			discarded[rules.Ref{GroupKind: ref.GroupKind, Name: ref.Name}] = t
		}
	}
	var findings []rules.Finding
	for _, t := range templates {
		if len(discarded) == 0 || !t.Live() || !kubeobject.Is(rules.RefOf(t.Base).GroupKind) {
			continue
		}
		for _, ref := range kubeobject.Read(t.Base).References {
			sibling := discarded[rules.Ref{GroupKind: ref.Source.GroupKind, Name: ref.Source.Name}]
			if sibling == nil || t.Patched(ref.Path().Field("*", "name")) {
				continue
			}
			findings = append(findings, rules.Finding{
				Path:    t.BasePath(ref.Path()),
				Key:     t.Name + " " + sibling.Name,
				Message: fmt.Sprintf("Resource %s gets a generated name, not the %s in its base, so this reference never finds it.", sibling.Name, ref.Source.Name),
				Hint:    "Set its metadata.name with a patch, and patch the same name into the reference.",
			})
		}
	}
	return findings
}
