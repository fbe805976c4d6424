package object

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// An exception is why a removed key is left on the target.
type exception struct {
	reason, remedy string
}

var (
	isFixed    = exception{"it cannot change once set, and trying would block every later update", "Re-create the target to drop it."}
	isReplicas = exception{"deleting it would scale the target to its default", "Set the number that you want, or leave it to an autoscaler."}
	isForeign  = exception{"something else has set it", "Remove it there."}
	isRemote   = exception{"annotations can be pruned only where the target is known to be in this cluster", "Delete it by hand, or list the ProviderConfig in localProviderConfigs."}
	wasRefused = exception{"the target's API refused to delete it", "Re-create the target to drop it."}

	exceptions = []exception{isFixed, isReplicas, isForeign, isRemote, wasRefused}
)

// fixedFields lists, by kind, the fields that an update may not remove.
var fixedFields = map[string][]string{
	"Secret":                {"type", "immutable"},
	"ConfigMap":             {"immutable"},
	"Pod":                   {"spec"},
	"PersistentVolume":      {"spec"},
	"PersistentVolumeClaim": {"spec"},
	"ResourceQuota":         {"spec.scopes"},
	"Service":               {"spec.loadBalancerClass"},
	"Deployment.apps":       {"spec.selector"},
	"ReplicaSet.apps":       {"spec.selector"},
	"DaemonSet.apps":        {"spec.selector"},
	"StatefulSet.apps":      {"spec.selector", "spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy"},
	"Job.batch":             {"spec.selector", "spec.template", "spec.completions", "spec.completionMode", "spec.podFailurePolicy", "spec.successPolicy", "spec.backoffLimitPerIndex"},

	"RoleBinding.rbac.authorization.k8s.io":         {"roleRef"},
	"ClusterRoleBinding.rbac.authorization.k8s.io":  {"roleRef"},
	"StorageClass.storage.k8s.io":                   {"parameters", "provisioner", "reclaimPolicy", "volumeBindingMode"},
	"CSIDriver.storage.k8s.io":                      {"spec.attachRequired", "spec.volumeLifecycleModes"},
	"PriorityClass.scheduling.k8s.io":               {"value", "preemptionPolicy"},
	"IngressClass.networking.k8s.io":                {"spec.controller"},
	"RuntimeClass.node.k8s.io":                      {"handler"},
	"CustomResourceDefinition.apiextensions.k8s.io": {"spec.group", "spec.scope", "spec.names.kind", "spec.names.plural"},
}

// refusedField finds the fields that an API server's 422 names.
var refusedField = regexp.MustCompile(`([A-Za-z][\w./\[\]-]*): (?:Invalid value|Required value|Forbidden)`)

func (p *pruning) exception(t kubeobject.Tombstone, isNew bool) (exception, bool) {
	switch {
	case slices.Equal(t.Path, []string{"spec", "replicas"}):
		return isReplicas, true
	case p.fixed(t.Path):
		return isFixed, true
	case t.Section() == "annotations" && kubeobject.IsLocal(p.in, p.Config) != rules.Present:
		return isRemote, true
	case p.seen.SetByOthers(t.Path), p.seen.HoldsMore(t.Path, nil):
		return isForeign, true
	case !isNew && p.refused(t.Path):
		return wasRefused, true
	}
	return exception{}, false
}

func (p *pruning) fixed(path []string) bool {
	field, kind := rules.NewPath(path...), p.Target.GroupKind.String()
	for _, fixed := range fixedFields[kind] {
		if field.HasPrefix(rules.NewPath(strings.Split(fixed, ".")...)) {
			return true
		}
	}
	switch {
	case kind == "Secret" || kind == "ConfigMap":
		return path[0] != "metadata" && (tree.Bool(p.seen.Content, "immutable") || tree.Bool(p.old.Manifest, "immutable"))
	case p.Target.Group == "apps" && len(path) == 5 && field.HasPrefix(rules.NewPath("spec", "template", "metadata", "labels")):
		// The selector cannot change, and the template must go on matching it.
		return tree.Get(p.seen.Content, "spec", "selector", "matchLabels", path[4]) != nil
	}
	return false
}

// refused reports whether the provider's last patch failed on this key, or on
// a field that holds it. Kept, the tombstone would block every later update.
func (p *pruning) refused(path []string) bool {
	failure := p.old.SyncError()
	if !strings.Contains(failure, "is invalid") {
		return false
	}
	for _, match := range refusedField.FindAllStringSubmatch(failure, -1) {
		if named, err := rules.ParsePath(match[1]); err == nil && named.Overlaps(rules.NewPath(path...)) && path[0] != "metadata" {
			return true
		}
	}
	return false
}
