package object

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// MissingSource finds a reference to something that does not exist. Trimtab
// watches Objects; about other kinds it has only the provider's last error.
func MissingSource() rules.Rule {
	return rules.Rule{
		ID:      "missing-source",
		Summary: "An Object refers to something that does not exist",
		Explanation: "The Object does nothing until every source exists. That is normal while things start up, so this is never a denial.\n\n" +
			"A missing Object is known at once. Any other source, or a missing field, is named once the provider has reported it.",
		Subjects: rules.Objects,
		Default:  rules.ModeWarn,
		Check:    checkMissingSource,
	}
}

func checkMissingSource(in *rules.Input) []rules.Finding {
	w := writeOf(in)
	failure := ""
	if w.old != nil {
		failure = w.old.SyncError()
	}
	var findings []rules.Finding
	for _, ref := range w.References {
		_, presence := in.Facts.Object(ref.Source)
		var problem string
		switch {
		case kubeobject.Is(ref.Source.GroupKind) && presence == rules.Absent && ref.Source != w.Ref,
			presence != rules.Present && strings.Contains(failure, "referenced resource") && strings.Contains(failure, strconv.Quote(ref.Source.Name)+" not found"):
			problem = fmt.Sprintf("%s does not exist", ref.Source)
		case ref.From != nil && lacksField(failure, ref.From):
			problem = fmt.Sprintf("%s has no %s", ref.Source, ref.From)
		default:
			continue
		}
		findings = append(findings, rules.Finding{
			Path:    ref.Path(),
			Key:     problem,
			Message: problem + ", and the Object does nothing until it does.",
			Hint:    "Create it, or correct the reference.",
		})
	}
	return findings
}

// lacksField reads "cannot patch from referenced resource: a.b: no such field".
func lacksField(failure string, field rules.Path) bool {
	_, rest, fromReference := strings.Cut(failure, "referenced resource: ")
	text, missing := strings.CutSuffix(rest, ": no such field")
	if !fromReference || !missing {
		return false
	}
	named, err := rules.ParsePath(text)
	return err == nil && field.HasPrefix(named)
}
