package composition

import (
	"fmt"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/flow"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// XRWrite finds patches to the XR that never arrive. It reads their targets,
// the XRD and the relay's settings.
func XRWrite() rules.Rule {
	return rules.Rule{
		ID:      "xr-write",
		Summary: "A patch writes to a part of the XR that it cannot change",
		Explanation: "Crossplane takes only `status` from a function, so a Pipeline patch to the XR's labels, annotations or spec does nothing. " +
			"A field that the XRD lacks stops the XR from composing in Pipeline mode, and is dropped in Resources mode. " +
			"Resources mode also loses an environment patch to `status`.\n\n" +
			"Labels and annotations pass if `relay.apiGroups` lists the XR's group and relaying them cannot loop.",
		Subjects: rules.Compositions,
		Default:  rules.ModeWarn,
		Check:    checkXRWrite,
	}
}

func checkXRWrite(in *rules.Input) []rules.Finding {
	c := compose.Of(in)
	unsafe := relays(in.Policy, c.XR().Group) && len(flow.SafeToRelay(c)) == 0
	var findings []rules.Finding
	for _, p := range c.XRWrites() {
		var message, hint string
		switch _, declared := c.XRField(p.Target); {
		case declared == rules.Absent && c.Pipeline:
			message, hint = "The XRD has no %s, so this write stops the XR from composing.", "Add the field to the XRD."
		case declared == rules.Absent:
			message, hint = "The XRD has no %s, so this write is dropped.", "Add the field to the XRD."
		case !c.Pipeline && p.From == compose.Environment && p.Target[0].Key == "status":
			message, hint = "Resources mode does not save what an environment patch writes to %s.", "Use Pipeline mode, or pass the value through a composed resource."
		case c.Pipeline && compose.Relayable(p.Target) && unsafe:
			message, hint = "%s is not relayed, because this Composition reads back the metadata that it writes and could loop.", "Read from a field that no patch writes."
		case lostOnXR(c, in.Policy, p) && compose.Relayable(p.Target):
			message = "A function cannot write an XR's labels or annotations, so %s never arrives."
			hint = fmt.Sprintf("Write to status, or list %s in relay.apiGroups.", c.XR().Group)
		case lostOnXR(c, in.Policy, p):
			message, hint = "A function can only write an XR's status, so %s never arrives.", "Write to a field in status."
		default:
			continue
		}
		findings = append(findings, rules.Finding{Path: p.Path(), Key: p.Target.String(), Message: fmt.Sprintf(message, p.Target), Hint: hint, Proven: true})
	}
	return findings
}

func lostOnXR(c *compose.Composition, policy *rules.Policy, p *compose.Patch) bool {
	if !c.Pipeline || p.To != compose.XR || p.Target[0].Key == "status" {
		return false
	}
	return !compose.Relayable(p.Target) || !relays(policy, c.XR().Group)
}
