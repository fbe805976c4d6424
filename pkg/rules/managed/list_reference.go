package managed

import (
	"fmt"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// ListReference finds a reference inside a list that both the composer and the
// provider write whole. It reads Pipeline bases and the resource's CRD.
func ListReference() rules.Rule {
	return rules.Rule{
		ID:      "list-reference",
		Summary: "A reference inside an atomic list is resolved and wiped at every reconcile",
		Explanation: "Pipeline mode applies an atomic list whole, which wipes the value that the provider resolved into it. The provider resolves it again, and the two take turns.\n\n" +
			"A list that the CRD merges by key passes, and so do references outside lists, Secret references, and anything in an Object's manifest or Helm values. " +
			"Without the CRD, the warning says that it assumes an atomic list, and it cannot be a denial.",
		Subjects: rules.Compositions,
		Default:  rules.ModeWarn,
		Check:    checkListReference,
	}
}

func checkListReference(in *rules.Input) []rules.Finding {
	if !compose.IsPipeline(in.Object) {
		return nil
	}
	var findings []rules.Finding
	for _, r := range resourcesOf(in) {
		reported := map[string]bool{}
		for _, ref := range r.references() {
			crd, _ := in.Facts.CRD(r.kind)
			list := ref.atomicList(crd)
			if list == nil || reported[list.String()] || hasValue(r.object, ref) || (crd == nil && knownKeyed(r.kind, list)) {
				continue
			}
			reported[list.String()] = true
			condition := fmt.Sprintf("Since %s is atomic", list)
			if crd == nil {
				condition = fmt.Sprintf("Unless its CRD merges %s by key", list)
			}
			findings = append(findings, rules.Finding{
				Path:    r.path(ref.field),
				Key:     r.key(list),
				Message: condition + ", each reconcile of the XR wipes the value resolved here, and the provider writes it again.",
				Hint:    "Patch the value in instead, or use a version of the kind in which this is not a list.",
				Proven:  crd != nil,
			})
		}
	}
	return findings
}

// knownKeyed names the lists that a provider has made keyed to end this fault.
func knownKeyed(kind rules.GroupKind, list rules.Path) bool {
	return kind.Kind == "Cluster" && strings.HasPrefix(kind.Group, "eks.aws.") && list[len(list)-1].Key == "vpcConfig"
}
