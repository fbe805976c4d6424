package compose

import (
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// Releases is a set of function-patch-and-transform releases that differ in
// the input they accept.
type Releases uint8

// The releases.
const (
	V02 Releases = 1 << iota
	V03
	V04
	V05
	V06
	V07
	V08AndLater

	SinceV07    = V07 | V08AndLater
	SinceV06    = V06 | SinceV07
	SinceV05    = V05 | SinceV06
	SinceV04    = V04 | SinceV05
	SinceV03    = V03 | SinceV04
	AllReleases = V02 | SinceV03
)

// A Dialect is what is known of the function that runs a step.
type Dialect struct {
	// Version is the package tag or the setting, and empty if neither tells.
	Version string
	// Releases are those that it may be. It is empty before v0.2, which is not modelled.
	Releases Releases
}

// Surely reports whether the function is one of the given releases.
func (d Dialect) Surely(releases Releases) bool {
	return d.Releases != 0 && d.Releases&^releases == 0
}

// Maybe reports whether the function can be one of the given releases.
func (d Dialect) Maybe(releases Releases) bool {
	return d.Releases&releases != 0
}

// String names the function's version for a message.
func (d Dialect) String() string {
	if d.Version == "" {
		return "the function (version unknown)"
	}
	return "function-patch-and-transform " + d.Version
}

// Accepting returns the releases that take p's type among environment patches.
func Accepting(p *Patch) Releases {
	if p.Raw["type"] == nil {
		return SinceV03
	}
	switch p.Type {
	case TypeFromComposite, TypeToComposite, TypeCombineFromComposite, TypeCombineToComposite:
		return SinceV03
	case TypeFromEnvironment, TypeToEnvironment:
		return V02 | SinceV06
	case TypeCombineFromEnvironment, TypeCombineToEnvironment:
		return V02
	}
	return 0
}

// Spelled returns the dialect that a step's environment patches allow.
func Spelled(patches []*Patch) Dialect {
	releases := AllReleases
	for _, p := range patches {
		// Patches that no one release takes say nothing about which is installed.
		if releases &= Accepting(p); releases == 0 {
			return Dialect{Releases: AllReleases}
		}
	}
	return Dialect{Releases: releases}
}

func dialectOf(pkg, assumedVersion string, step *Step) Dialect {
	for _, text := range []string{PackageTag(pkg), assumedVersion} {
		if dialect, ok := DialectOfVersion(text); ok {
			return dialect
		}
	}
	return Spelled(step.EnvPatches)
}

// DialectOfVersion returns the dialect of a version such as v0.7.0.
func DialectOfVersion(text string) (Dialect, bool) {
	if text == "" {
		return Dialect{}, false
	}
	v, err := version.ParseGeneric(text)
	// v0.0.0-date-commit is a build of some commit, not a release.
	if err != nil || (v.Major() == 0 && v.Minor() == 0) {
		return Dialect{}, false
	}
	dialect := Dialect{Version: text}
	switch {
	case v.Major() > 0 || v.Minor() >= 8:
		dialect.Releases = V08AndLater
	case v.Minor() >= 2:
		dialect.Releases = V02 << (v.Minor() - 2)
	}
	return dialect, true
}

// PackageTag returns the tag of an OCI reference. It is empty for a fork such
// as function-conditional-patch-and-transform, which numbers its own releases.
func PackageTag(pkg string) string {
	reference, _, _ := strings.Cut(pkg, "@")
	name, tag, _ := strings.Cut(path.Base(reference), ":")
	if strings.Contains(name, "-patch-and-transform") && !strings.Contains(name, "function-patch-and-transform") {
		return ""
	}
	return tag
}

// MergePolicy returns the policy.toFieldPath that stands for native
// mergeOptions in this dialect, if there is one.
func (d Dialect) MergePolicy(merge Merge) (string, bool) {
	if d.Surely(V04) {
		if merge.KeepValues == merge.Append {
			return "", false
		}
		if merge.Append {
			return "AppendArray", true
		}
		return "MergeObject", true
	}
	name := "ForceMergeObjects"
	if merge.KeepValues {
		name = "MergeObjects"
	}
	if merge.Append {
		name += "AppendArrays"
	}
	return name, d.Maybe(SinceV05)
}

// Running returns the releases that have a transform.
func Running(transform any) Releases {
	switch tree.String(transform, "string", "type") {
	case "Join":
		return SinceV07
	case "Replace":
		return V08AndLater
	}
	return AllReleases
}
