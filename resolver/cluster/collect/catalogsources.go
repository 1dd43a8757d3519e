package collect

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/resolver/cluster"
)

type catalogSource struct {
	Object
	Spec struct {
		Image    string `json:"image"`
		Priority int    `json:"priority"`
	} `json:"spec"`
	Status struct {
		Message    string `json:"message"`
		Connection struct {
			State string `json:"lastObservedState"`
		} `json:"connectionState"`
	} `json:"status"`
}

func (s *Snapshot) addCatalogSources(p *cluster.Profile) {
	global := s.globalNamespaces()
	for _, source := range s.catalogSources.sorted() {
		m := source.Metadata
		entry := cluster.Catalog{
			Name:      s.catalogName(m.key()),
			Image:     withoutLogin(source.Spec.Image),
			Priority:  source.Spec.Priority,
			ManagedBy: s.managerOf(catalogSourceKind, m),
		}
		if entry.Name != m.Name {
			entry.ObjectName = m.Name
		}
		if global[m.Namespace] {
			entry.GlobalNamespace = m.Namespace
		} else {
			entry.Namespace = m.Namespace
		}
		if state := source.Status.Connection.State; state != "READY" {
			entry.State, entry.Message = state, source.Status.Message
		}
		p.Catalogs = append(p.Catalogs, entry)
	}
}

// catalogName returns the name of a CatalogSource in the profile. A profile knows a catalog by
// name alone, so two of one name get their namespace added.
func (s *Snapshot) catalogName(source key) string {
	if !s.catalogSources.has(source) {
		return source.name
	}
	for other := range s.catalogSources {
		if other.name == source.name && other != source {
			return source.name + "." + source.namespace
		}
	}
	return source.name
}

// globalNamespaces returns the namespaces whose CatalogSources every namespace is taken to see.
// OLM has one, set by a flag of its own process, so it has to be inferred.
func (s *Snapshot) globalNamespaces() map[string]bool {
	global := map[string]bool{"olm": true, "openshift-marketplace": true}
	isOpenShift := !s.openShift.value.IsZero()
	for _, sub := range s.subscriptions {
		visible := sub.status().CatalogHealth
		for _, health := range visible {
			if health.Source.Namespace != sub.Metadata.Namespace {
				global[health.Source.Namespace] = true
			}
		}
		// Where OLM has not said what the namespace sees, the Subscription is trusted.
		reported := len(visible) > 0 || sub.has(v1alpha1.SubscriptionCatalogSourcesUnhealthy)
		if !reported && !isOpenShift && sub.Spec.SourceNamespace != sub.Metadata.Namespace {
			global[sub.Spec.SourceNamespace] = true
		}
	}
	return global
}
