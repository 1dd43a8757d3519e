package fit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/utils/ptr"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// A fieldChange is an update that the API server refuses. Old and next are empty where they may be secret.
type fieldChange struct{ field, old, next string }

// immutableFields has the API server's rules for updates. The other kinds that OLM installs have
// none, or obstacles of their own: CRDs, bindings and workloads.
var immutableFields = map[string]func(old, next catalog.Manifest) []fieldChange{
	"PriorityClass": decoded(priorityClassChanges),
	"Service":       decoded(serviceChanges),
	"ConfigMap":     decoded(configMapChanges),
	"Secret":        decoded(secretChanges),
}

// decoded makes a rule take manifests. One that cannot be decoded is an obstacle of another kind.
func decoded[T any](rule func(old, next T) []fieldChange) func(old, next catalog.Manifest) []fieldChange {
	return func(old, next catalog.Manifest) []fieldChange {
		was, errOld := document.Decode[T](documentOf(old))
		now, errNext := document.Decode[T](documentOf(next))
		if errOld != nil || errNext != nil {
			return nil
		}
		return rule(was, now)
	}
}

func changed[T comparable](field string, old, next T) []fieldChange {
	if old == next {
		return nil
	}
	return []fieldChange{{field, fmt.Sprint(old), fmt.Sprint(next)}}
}

func priorityClassChanges(old, next schedulingv1.PriorityClass) []fieldChange {
	policy := func(c schedulingv1.PriorityClass) corev1.PreemptionPolicy {
		return ptr.Deref(c.PreemptionPolicy, corev1.PreemptLowerPriority)
	}
	return append(changed("value", old.Value, next.Value), changed("preemptionPolicy", policy(old), policy(next))...)
}

// serviceChanges leaves out an address that the new manifest does not give: the API server keeps the old one.
func serviceChanges(old, next corev1.Service) []fieldChange {
	was, now := old.Spec, next.Spec
	if was.Type == corev1.ServiceTypeExternalName || now.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	address := func(spec corev1.ServiceSpec) string {
		return cmp.Or(append([]string{spec.ClusterIP}, spec.ClusterIPs...)...)
	}
	var changes []fieldChange
	if address(now) != "" {
		changes = changed("spec.clusterIP", cmp.Or(address(was), "an allocated address"), address(now))
	}
	if was.Type == corev1.ServiceTypeLoadBalancer && now.Type == corev1.ServiceTypeLoadBalancer {
		changes = append(changes, changed("spec.loadBalancerClass", ptr.Deref(was.LoadBalancerClass, "none"), ptr.Deref(now.LoadBalancerClass, "none"))...)
	}
	return changes
}

func configMapChanges(old, next corev1.ConfigMap) []fieldChange {
	same := maps.Equal(old.Data, next.Data) && maps.EqualFunc(old.BinaryData, next.BinaryData, slices.Equal)
	return sealedChanges(old.Immutable, next.Immutable, same)
}

func secretChanges(old, next corev1.Secret) []fieldChange {
	content := func(s corev1.Secret) map[string]string {
		all := map[string]string{}
		for key, value := range s.Data {
			all[key] = string(value)
		}
		maps.Copy(all, s.StringData)
		return all
	}
	ofType := changed("type", cmp.Or(old.Type, corev1.SecretTypeOpaque), cmp.Or(next.Type, corev1.SecretTypeOpaque))
	return append(ofType, sealedChanges(old.Immutable, next.Immutable, maps.Equal(content(old), content(next)))...)
}

// sealedChanges has the rule for an object that is marked immutable.
func sealedChanges(was, is *bool, sameData bool) []fieldChange {
	switch {
	case !ptr.Deref(was, false):
		return nil
	case !sameData:
		return []fieldChange{{field: "data"}}
	}
	return changed("immutable", true, ptr.Deref(is, false))
}

func (c comparison) changedImmutableFields() (found []Obstacle) {
	if !HasManifests(c.From) || !HasManifests(c.To) {
		return nil
	}
	for _, next := range c.To.Manifests {
		rule := immutableFields[next.API.Kind]
		isMutable := next.API.Kind == "ConfigMap" && !slices.Contains(c.old.immutableConfigMaps, next.Name)
		if rule == nil || next.Name == "" || isMutable {
			continue
		}
		at := slices.IndexFunc(c.From.Manifests, func(m catalog.Manifest) bool { return m.API.Kind == next.API.Kind && m.Name == next.Name })
		if at < 0 {
			continue
		}
		for _, change := range rule(c.From.Manifests[at], next) {
			found = append(found, Obstacle{
				Kind: FieldImmutable, Fails: true, Name: next.Name, ObjectKind: next.API.Kind, Position: next.Position,
				Field: change.field, Old: change.old, New: change.next,
			})
		}
	}
	return found
}
