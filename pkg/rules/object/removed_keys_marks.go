package object

import (
	"slices"
	"strconv"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const (
	firstAttempt = "true"
	// maxAttempts caps the patches spent on a target whose writes do not reach Trimtab.
	maxAttempts = 5
)

// shared lists the maps that others add to, which are never deleted whole.
var shared = []string{"metadata", "labels", "annotations", "data", "binaryData", "stringData", "spec"}

// marks returns what the pending tombstones need in the spec. They wait in the
// snapshot until the status shows a merge-patch provider, since server-side
// apply would store each null as "", and until the finalizer is on, since the
// provider would give a label's self-reference a finalizer that blocks deletion.
func (p *pruning) marks() kubeobject.Marks {
	var marks kubeobject.Marks
	if !p.active || p.seen.Mode != kubeobject.MergePatch {
		return marks
	}
	body := kubeobject.Keys{}
	for _, t := range p.pending {
		switch t.Section() {
		case "labels":
			marks.Labels = append(marks.Labels, t.Path[2])
		case "annotations":
			marks.Annotations = append(marks.Annotations, t.Path[2])
		default:
			body.Add(t.Path)
		}
		if t.Round != 0 && !slices.Contains(marks.Labels, t.RoundLabel()) {
			marks.Labels = append(marks.Labels, t.RoundLabel())
		}
	}
	if !p.old.Claimed() {
		marks.Labels = nil
	}
	marks.Nulls = p.nulls(nil, body)
	if (len(marks.Annotations) > 0 || p.seen.Litter() != "") && kubeobject.IsLocal(p.in, p.Config) == rules.Present {
		marks.Attempt = p.attempt()
	}
	return marks
}

// nulls deletes a removed subtree whole where it holds nothing else: deleting
// only its leaves can leave a shell that the API server refuses.
func (p *pruning) nulls(at []string, pending kubeobject.Keys) [][]string {
	var nulls [][]string
	for _, key := range tree.SortedKeys(pending) {
		path, below := append(slices.Clip(at), key), pending[key]
		_, kept := tree.Lookup(p.authored.Manifest, path...)
		if len(below) == 0 || (!kept && !slices.Contains(shared, key) && !p.Fills(path) && !p.peerDeclares(path) && !p.seen.HoldsMore(path, below)) {
			nulls = append(nulls, path)
		} else {
			nulls = append(nulls, p.nulls(path, below)...)
		}
	}
	return nulls
}

// attempt returns the directive label's value. A new one makes the provider patch again.
func (p *pruning) attempt() string {
	last, litter := tree.String(p.old.Manifest, "metadata", "labels", kubeobject.DirectiveLabel), p.seen.Litter()
	switch {
	case last == "" && litter == "":
		return firstAttempt
	case last != "" && last != litter:
		return last
	}
	tried, err := strconv.Atoi(litter)
	if err != nil {
		tried = 1
	}
	if tried >= maxAttempts {
		p.warn(kubeobject.ManifestPath, "attempts", "The target's writes do not reach Trimtab, so removed annotations and the directive stay on it.",
			"Run `trimtab doctor`, then patch the target with {}.")
		return litter
	}
	return strconv.Itoa(tried + 1)
}
