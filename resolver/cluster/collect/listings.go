package collect

import (
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/resolver/cluster"
)

// namespacedKinds are the kinds, beside CRDs, of which a profile says where they were listed.
var namespacedKinds = []string{catalogSourceKind, csvKind, installPlanKind, operatorConditionKind, operatorGroupKind, subscriptionKind}

// kindsByNamespace holds a set of namespaces for each kind. The namespace "" is the whole cluster.
type kindsByNamespace map[string]map[string]bool

func (k *kindsByNamespace) add(kind, namespace string) {
	if *k == nil {
		*k = kindsByNamespace{}
	}
	if (*k)[kind] == nil {
		(*k)[kind] = map[string]bool{}
	}
	(*k)[kind][namespace] = true
}

func (k kindsByNamespace) has(kind, namespace string) bool { return k[kind][namespace] }

// listings says which kinds were read in full. Kinds with the same namespaces share an entry.
func (s *Snapshot) listings() []cluster.Listing {
	listed := s.listedLive
	if !s.live {
		listed = s.listedInDumps()
	}
	var listings []cluster.Listing
	for _, kind := range sortedSet(append(slices.Clone(namespacedKinds), crdKind)) {
		if len(listed[kind]) == 0 {
			continue
		}
		var namespaces []string
		if !listed.has(kind, "") {
			namespaces = slices.Sorted(maps.Keys(listed[kind]))
		}
		i := slices.IndexFunc(listings, func(l cluster.Listing) bool { return slices.Equal(l.Namespaces, namespaces) })
		if i < 0 {
			i = len(listings)
			listings = append(listings, cluster.Listing{Namespaces: namespaces})
		}
		listings[i].Kinds = append(listings[i].Kinds, kind)
	}
	return listings
}

// listedInDumps infers what kubectl was asked for, which its output does not say. A kind that
// occurs in the dumps is taken to have been asked for in every namespace that they cover, unless
// other objects show that one is missing.
func (s *Snapshot) listedInDumps() kindsByNamespace {
	if s.incomplete {
		return nil
	}
	covered := s.coveredNamespaces()
	missing := s.missingFromDumps()
	var listed kindsByNamespace
	for _, kind := range namespacedKinds {
		if !s.dumpsHave(kind) || s.refused.has(kind, "") {
			continue
		}
		namespaces := maps.Clone(covered)
		if kind == catalogSourceKind {
			maps.Copy(namespaces, s.seen[kind])
		}
		for namespace := range namespaces {
			if namespace != "" && !missing.has(kind, namespace) {
				listed.add(kind, namespace)
			}
		}
	}
	// People often dump a few CRDs by name. A list of all of them has OLM's own.
	hasOLMsOwn := s.crds.has(key{name: "subscriptions." + v0Group}) || s.crds.has(key{name: "clusterextensions." + v1Group})
	if s.dumpsHave(crdKind) && hasOLMsOwn && !missing.has(crdKind, "") {
		listed.add(crdKind, "")
	}
	return listed
}

// dumpsHave reports whether any object of a kind came from a cluster.
func (s *Snapshot) dumpsHave(kind string) bool {
	if kind == subscriptionKind {
		return slices.ContainsFunc(s.subscriptions.sorted(), s.isOnCluster)
	}
	return len(s.seen[kind]) > 0
}

// coveredNamespaces returns the namespaces in which the dumps show operators or an OperatorGroup.
func (s *Snapshot) coveredNamespaces() map[string]bool {
	covered := map[string]bool{}
	maps.Copy(covered, s.seen[operatorGroupKind])
	for k, sub := range s.subscriptions {
		if s.isOnCluster(sub) {
			covered[k.namespace] = true
		}
	}
	for k := range s.csvs {
		if s.seen.has(csvKind, k.namespace) {
			covered[k.namespace] = true
		}
	}
	return covered
}

// missingFromDumps returns where an object must exist, going by OLM's status, and was not read.
func (s *Snapshot) missingFromDumps() kindsByNamespace {
	var missing kindsByNamespace
	hasGroup := s.operatorGroups.namespaces()
	for k, c := range s.csvs {
		if !c.succeeded() {
			continue
		}
		if !hasGroup[k.namespace] {
			missing.add(operatorGroupKind, k.namespace)
		}
		if !s.operatorConditions.has(k) {
			missing.add(operatorConditionKind, k.namespace)
		}
		for _, owned := range c.Spec.CRDs.Owned {
			if !s.crds.has(key{name: owned.Name}) {
				missing.add(crdKind, "")
			}
		}
	}
	for k, sub := range s.subscriptions {
		status := sub.status()
		hasCSV := status.InstalledCSV != "" && !sub.lostItsCSV()
		if hasCSV && !s.seen.has(csvKind, k.namespace) {
			missing.add(csvKind, k.namespace)
		}
		plan := key{k.namespace, status.InstallPlan.Name}
		if plan.name != "" && !s.installPlans.has(plan) && !sub.has(v1alpha1.SubscriptionInstallPlanMissing) {
			missing.add(installPlanKind, k.namespace)
		}
		for _, health := range status.CatalogHealth {
			if source := health.Source; !s.catalogSources.has(key{source.Namespace, source.Name}) {
				missing.add(catalogSourceKind, source.Namespace)
			}
		}
	}
	return missing
}
