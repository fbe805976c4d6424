package kubeobject

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

const (
	// SnapshotAnnotation holds a Snapshot as JSON.
	SnapshotAnnotation = "trimtab.dev/last-applied"
	snapshotVersion    = 1
)

// A Snapshot records which keys an Object declared, never their values.
type Snapshot struct {
	Version int `json:"v"`
	// Target is a hash of the target's identity and ProviderConfig.
	Target     string      `json:"target"`
	Keys       Keys        `json:"keys"`
	Tombstones []Tombstone `json:"tombstones,omitempty"`
}

// A Tombstone is a removed key that the provider has yet to delete.
type Tombstone struct {
	Path []string `json:"path"`
	// Round is set if the status already showed this key deleted when it was
	// removed again. A null label named after the round then tells the two patches apart.
	Round int64 `json:"round,omitzero"`
}

// Section returns "labels" or "annotations" for a key of the target's metadata, and "" otherwise.
func (t Tombstone) Section() string {
	if len(t.Path) == 3 && t.Path[0] == "metadata" {
		return t.Path[1]
	}
	return ""
}

// RoundLabel returns the label that proves this tombstone's round.
func (t Tombstone) RoundLabel() string {
	return roundLabelPrefix + strconv.FormatInt(t.Round, 10)
}

// NewSnapshot returns the snapshot of an Object with these keys.
func (o *Object) NewSnapshot(keys Keys, tombstones []Tombstone) Snapshot {
	return Snapshot{Version: snapshotVersion, Target: o.TargetID(), Keys: keys, Tombstones: tombstones}
}

// TargetID changes when the Object comes to manage something else.
func (o *Object) TargetID() string {
	return tree.Hash([]any{o.Target.Group, o.Target.Kind, o.Target.Namespace, o.Target.Name, o.Config.Kind, o.Config.Name})
}

// Snapshot returns the stored snapshot. It is empty if there is none.
func (o *Object) Snapshot() (Snapshot, error) {
	if text := o.Annotation(SnapshotAnnotation); text != "" {
		return DecodeSnapshot(text)
	}
	return Snapshot{}, nil
}

// DecodeSnapshot reads the annotation.
func DecodeSnapshot(text string) (Snapshot, error) {
	var s Snapshot
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return Snapshot{}, errors.New("it is not a snapshot's JSON")
	}
	if s.Version != snapshotVersion {
		return Snapshot{}, fmt.Errorf("its format version %d is unknown", s.Version)
	}
	if slices.ContainsFunc(s.Tombstones, func(t Tombstone) bool { return !Prunable(t.Path) }) {
		return Snapshot{}, errors.New("it has a tombstone for a field that cannot be pruned")
	}
	return s, nil
}

// Prunable reports whether a tombstone can stand for path.
func Prunable(path []string) bool {
	if len(path) == 0 || slices.Contains([]string{"apiVersion", "kind", "status"}, path[0]) {
		return false
	}
	return path[0] != "metadata" || (len(path) == 3 && (path[1] == "labels" || path[1] == "annotations"))
}

// String returns the annotation's value, which is the same for equal snapshots.
func (s Snapshot) String() string {
	text, err := json.Marshal(s, json.Deterministic(true), json.FormatNilMapAsNull(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return ""
	}
	return string(text)
}
