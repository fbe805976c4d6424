package object

import (
	"fmt"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Itself finds an Object whose manifest names that same Object.
func Itself() rules.Rule {
	return rules.Rule{
		ID:      "object-itself",
		Summary: "An Object is its own manifest",
		Explanation: "The provider copies the target into the Object's status. If the target is the Object, its status nests until it hits the size limit, " +
			"or the Object overwrites its own spec. A manifest without a name takes the Object's.\n\n" +
			"It is denied only if the ProviderConfig is known to point at this cluster. A manifest that is another Object passes.",
		Subjects: rules.Objects | rules.Compositions,
		Default:  rules.ModeDeny,
		Check:    each(checkItself),
	}
}

func checkItself(s *subject) []rules.Finding {
	if s.Target != s.Ref || !s.mayBeLocal() {
		return nil
	}
	return []rules.Finding{doubted(rules.Finding{
		Path:    kubeobject.ManifestPath,
		Message: fmt.Sprintf("It overwrites itself or nests without end: %s -> its manifest -> %[1]s -> its status.", s.Ref),
		Hint:    "Give the manifest another name, or write the inner manifest directly.",
		Proven:  true,
	}, s.localDoubt())}
}
