// Package catalogue lists Trimtab's rules.
package catalogue

import (
	"github.com/trimtab-dev/trimtab/pkg/rules"
	"github.com/trimtab-dev/trimtab/pkg/rules/composition"
	"github.com/trimtab-dev/trimtab/pkg/rules/managed"
	"github.com/trimtab-dev/trimtab/pkg/rules/object"
)

// Rules returns every rule, in the order in which they run.
func Rules() []rules.Rule {
	return []rules.Rule{
		composition.FunctionInput(),
		composition.EnvironmentPatches(),
		composition.ResolvePolicy(),
		composition.Recursion(),
		composition.PatchFeedback(),
		composition.SelectorFlap(),
		composition.AppendingMerge(),
		composition.XRWrite(),
		composition.IgnoredFields(),
		composition.TemplateRandom(),
		composition.MetadataRelay(),

		object.RemovedKeys(),
		object.DroppedField(),
		object.AnnotationDirective(),
		object.Feedback(),
		object.Deadlock(),
		object.Itself(),
		object.TwoWriters(),
		object.ReferenceCycle(),
		object.MissingSource(),
		object.SiblingName(),
		object.OverwrittenLiteral(),
		object.TargetChanged(),

		managed.ResolverPruning(),
		managed.ReferenceLoop(),
		managed.ListReference(),
		managed.EmptyValue(),
		managed.LateInitialization(),
	}
}
