package composition

import (
	"slices"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// relayCondition is the type of the condition whose message holds the parked
// metadata as JSON. The chart's registration matches on it.
const relayCondition = "TrimtabRelay"

var conditionsPath = rules.NewPath("status", "conditions")

func relayIndex(xr rules.Object) int {
	return slices.IndexFunc(tree.List(xr, "status", "conditions"), func(condition any) bool { return tree.String(condition, "type") == relayCondition })
}

func parkedIn(xr rules.Object) map[string]any {
	index := relayIndex(xr)
	if index < 0 {
		return nil
	}
	parked, _ := tree.Decode([]byte(tree.String(tree.List(xr, "status", "conditions")[index], "message")))
	return parked
}

// park returns the edits that leave exactly this metadata parked.
func park(xr rules.Object, metadata map[string]any) []rules.Edit {
	condition := map[string]any{
		"type":    relayCondition,
		"status":  "True",
		"reason":  "MetadataPending",
		"message": tree.JSON(metadata),
		// A real time would change the XR at every reconcile.
		"lastTransitionTime": "2000-01-01T00:00:00Z",
	}
	switch index := relayIndex(xr); {
	case index >= 0 && len(metadata) == 0:
		return []rules.Edit{{Op: rules.Remove, Path: conditionsPath.Index(index)}}
	case len(metadata) == 0:
		return nil
	case index >= 0:
		return []rules.Edit{{Path: conditionsPath.Index(index), Value: condition}}
	}
	return []rules.Edit{{Op: rules.Insert, Path: conditionsPath.Index(len(tree.List(xr, "status", "conditions"))), Value: condition}}
}
