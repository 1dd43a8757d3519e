package cluster

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

// moveTo sets the profile's versions to those that are not zero. Where only one is given, the
// other follows it.
func (p *Profile) moveTo(kube KubeVersion, openShift OpenShiftVersion) {
	switch {
	case !openShift.IsZero():
		if openShift != p.OpenShiftVersion || !kube.IsZero() {
			p.KubeVersion, p.OpenShiftVersion = kube, openShift
		}
	case !kube.IsZero():
		p.KubeVersion = kube
		if !p.OpenShiftVersion.IsZero() && p.OpenShiftVersion.Kube().minor != kube.minor {
			p.OpenShiftVersion = kube.openShift()
		}
	}
}

// Cluster returns what decides whether a bundle fits in a namespace, or nil if the profile says
// nothing about that. Install modes count only where the namespace has exactly one OperatorGroup.
func (p *Profile) Cluster(namespace string) *Cluster {
	c := &Cluster{kube: p.KubeVersion, openShift: p.OpenShiftVersion, architectures: p.Architectures, apiVersions: p.APIVersions}
	c.disabled = p.ClusterVersion.DisabledCapabilities
	if c.kube.IsZero() && c.IsOpenShift() {
		c.kube = c.openShift.Kube()
	}
	if groups := p.OperatorGroupsIn(namespace); len(groups) == 1 {
		c.installModes = groups[0].installModes()
	}
	apis := slices.Clone(p.APIs)
	for _, crd := range p.CRDs {
		apis = append(apis, crd.APIs()...)
	}
	if c.kube.IsZero() && len(apis)+len(c.apiVersions)+len(c.architectures)+len(c.installModes) == 0 {
		return nil
	}
	return c.Serving(apis...)
}

// SetServed records the APIs that a cluster serves beyond those built into its version, which must
// be set first, as must its capabilities. A built-in API is left out, or it would still count as served after the profile is
// moved to a version that has removed it.
func (p *Profile) SetServed(apis []catalog.API, groupVersions []string) {
	p.inferCapabilities(apis, groupVersions)
	versionOnly := Profile{KubeVersion: p.KubeVersion, OpenShiftVersion: p.OpenShiftVersion, ClusterVersion: p.ClusterVersion}
	stock := versionOnly.Cluster("") // nil if the version is unknown
	p.APIs, p.APIVersions = nil, nil
	kindsKnown := map[string]bool{}
	for api := range builtin().spans {
		kindsKnown[api.GroupVersion()] = true
	}
	for _, api := range group.Distinct(apis) {
		kindsKnown[api.GroupVersion()] = true
		_, everBuiltIn := builtin().spans[api]
		builtIn := stock.Serves(api) || stock == nil && everBuiltIn
		if !builtIn {
			p.APIs = append(p.APIs, api)
		}
	}
	for _, each := range group.Distinct(groupVersions) {
		partOfOpenShift := p.OpenShiftVersion.kindsServed(each) != "" && stock.disabledCapability(catalog.APIOf(each, "")) == ""
		if !kindsKnown[each] && !partOfOpenShift {
			p.APIVersions = append(p.APIVersions, each)
		}
	}
	slices.SortFunc(p.APIs, func(a, b catalog.API) int { return strings.Compare(a.String(), b.String()) })
	slices.Sort(p.APIVersions)
}

// inferCapabilities tells those that are off from the APIs that are served, where all of those were listed.
func (p *Profile) inferCapabilities(apis []catalog.API, groupVersions []string) {
	served := map[string]bool{}
	for _, each := range append(group.Map(apis, catalog.API.GroupVersion), groupVersions...) {
		served[each] = true
	}
	// CRDs alone lack the first two, and a list cut down by hand or by --namespaced some of the others.
	always := []string{"v1", "route.openshift.io/v1", "config.openshift.io/v1", "user.openshift.io/v1"}
	if state := &p.ClusterVersion; !slices.ContainsFunc(always, func(each string) bool { return !served[each] }) && state.DisabledCapabilities == nil {
		state.DisabledCapabilities = p.OpenShiftVersion.capabilitiesNotServed(served)
	}
}

// installModes returns the modes that a CSV must support to be a member of the group.
func (g OperatorGroup) installModes() []string {
	own := slices.Contains(g.Targets, g.Namespace)
	switch {
	case g.SelectsNothing:
		return nil
	case len(g.Targets) == 0:
		return []string{"AllNamespaces"}
	case len(g.Targets) > 1 && own:
		return []string{"MultiNamespace", "OwnNamespace"}
	case len(g.Targets) > 1:
		return []string{"MultiNamespace"}
	case own:
		return []string{"OwnNamespace"}
	}
	return []string{"SingleNamespace"}
}

// Namespaces returns the namespaces in which something is installed or asked for, sorted.
// Entries that name none count as one namespace, "".
func (p *Profile) Namespaces() []string {
	var names []string
	for _, each := range p.Installed {
		names = append(names, each.Namespace)
	}
	for _, each := range p.Subscriptions {
		names = append(names, each.Namespace)
	}
	for _, each := range p.Extensions {
		names = append(names, each.Namespace)
	}
	if len(names) == 0 {
		for _, each := range p.OperatorGroups {
			names = append(names, each.Namespace)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Packages returns the packages that are subscribed to or have an extension.
func (p *Profile) Packages() []string {
	subscribed := group.Map(p.Subscriptions, func(s Subscription) string { return s.Package })
	extended := group.Map(p.Extensions, func(e Extension) string { return e.Package })
	return group.Distinct(slices.Concat(subscribed, extended))
}

// Narrow drops what is installed or asked for in other namespaces, and no longer counts it as listed.
// Catalogs and CRDs stay. A copy of the profile that was made before is not changed.
func (p *Profile) Narrow(namespace string) {
	p.OperatorGroups = keep(p.OperatorGroups, func(each OperatorGroup) bool { return each.Namespace == namespace })
	p.Installed = keep(p.Installed, func(each Installed) bool { return each.Namespace == namespace })
	p.Subscriptions = keep(p.Subscriptions, func(each Subscription) bool { return each.Namespace == namespace })
	p.Extensions = keep(p.Extensions, func(each Extension) bool { return each.Namespace == namespace })
	p.InvalidExtensions = keep(p.InvalidExtensions, func(each InvalidExtension) bool { return each.Namespace == namespace })
	p.InstallPlans = keep(p.InstallPlans, func(each InstallPlan) bool { return each.Namespace == namespace })
	p.CopiedCSVs = keep(p.CopiedCSVs, func(each CopiedCSV) bool { return each.Namespace == namespace })

	stays := func(kind string) bool { return kind == v1alpha1.CatalogSourceKind || kind == crdKind }
	var listings []Listing
	for _, l := range p.Listings {
		listings = append(listings, Listing{Kinds: keep(l.Kinds, stays), Namespaces: l.Namespaces})
	}
	listedHere := keep(listableKinds, func(kind string) bool { return !stays(kind) && p.Listed(kind, namespace) })
	listings = append(listings, Listing{Kinds: listedHere, Namespaces: []string{namespace}})
	p.Listings = keep(listings, func(l Listing) bool { return len(l.Kinds) > 0 })
}

// MarkOrphans prepares for the first Subscription to a package in a namespace. That does not adopt
// a CSV which was read from the cluster. A copy of the profile that was made before is not changed.
func (p *Profile) MarkOrphans(namespace, pkg string) {
	if !p.Listed(v1alpha1.SubscriptionKind, namespace) && !p.Listed(operatorGroupKind, namespace) {
		return // Only some kinds were dumped, or a person wrote the profile: the Subscription may be there.
	}
	p.Installed = slices.Clone(p.Installed)
	for i := range p.Installed {
		if csv := &p.Installed[i]; csv.Namespace == namespace && csv.Package == pkg {
			csv.Orphan = true
		}
	}
}

// keep returns the wanted items in a new slice.
func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
