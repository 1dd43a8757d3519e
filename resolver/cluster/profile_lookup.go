package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

const (
	crdKind           = "CustomResourceDefinition"
	operatorGroupKind = "OperatorGroup"
)

// listableKinds are the kinds that a Listing can name.
var listableKinds = []string{
	v1alpha1.CatalogSourceKind, v1alpha1.ClusterServiceVersionKind, crdKind,
	v1alpha1.InstallPlanKind, "OperatorCondition", operatorGroupKind, v1alpha1.SubscriptionKind,
}

// Listed reports whether every object of a kind in a namespace was read, so that one which the
// profile lacks does not exist. With an empty namespace it asks about the whole cluster.
//
// The kind is CatalogSource, ClusterServiceVersion, CustomResourceDefinition, InstallPlan,
// OperatorCondition, OperatorGroup or Subscription.
func (p *Profile) Listed(kind, namespace string) bool {
	return slices.ContainsFunc(p.Listings, func(l Listing) bool {
		coversNamespace := len(l.Namespaces) == 0 || slices.Contains(l.Namespaces, namespace)
		return coversNamespace && slices.Contains(l.Kinds, kind)
	})
}

// OperatorGroupsIn returns the OperatorGroups that a namespace is known to have. On OpenShift,
// openshift-operators has one for all namespaces although the profile may not name it.
func (p *Profile) OperatorGroupsIn(namespace string) []OperatorGroup {
	var groups []OperatorGroup
	for _, g := range p.OperatorGroups {
		if g.Namespace == namespace {
			groups = append(groups, g)
		}
	}
	builtIn := OperatorGroup{Name: "global-operators", Namespace: "openshift-operators"}
	if p.OpenShiftVersion.IsZero() || namespace != builtIn.Namespace {
		return groups
	}
	mayBeBuiltIn := func(g OperatorGroup) bool { return g.Name == "" || g.Name == builtIn.Name }
	allKnown := len(groups) > 0 && p.Listed(operatorGroupKind, namespace)
	if allKnown || slices.ContainsFunc(groups, mayBeBuiltIn) {
		return groups
	}
	return append(groups, builtIn)
}

// Source returns a Subscription's spec.source and spec.sourceNamespace, and the profile's entry for
// that CatalogSource. The entry is nil if there is none, and the namespace is empty if unknown.
func (p *Profile) Source(s Subscription) (name, namespace string, entry *Catalog) {
	for i, c := range p.Catalogs {
		name, namespace := c.Object()
		inOtherNamespace := s.SourceNamespace != "" && namespace != "" && s.SourceNamespace != namespace
		if c.Name == s.Catalog && !inOtherNamespace {
			return name, cmp.Or(namespace, s.SourceNamespace), &p.Catalogs[i]
		}
	}
	return s.Catalog, s.SourceNamespace, nil
}

// Generated reports whether a Subscription is as OLM makes one for a dependency.
func (p *Profile) Generated(s Subscription) bool {
	source, namespace, _ := p.Source(s)
	return s.Name == s.GeneratedName(source, namespace) && s.StartingCSV != "" && s.Approval != Manual
}

// GeneratedName returns the name that OLM gives a Subscription which it makes for a dependency from a CatalogSource.
func (s Subscription) GeneratedName(source, sourceNamespace string) string {
	return strings.Join([]string{s.Package, s.Channel, source, sourceNamespace}, "-")
}

// Object returns the name and namespace of the CatalogSource. The namespace is empty if unknown.
func (c Catalog) Object() (name, namespace string) {
	return cmp.Or(c.ObjectName, c.Name), cmp.Or(c.Namespace, c.GlobalNamespace)
}

// StorageVersion returns the version in which new objects are stored, or "" if that is unknown.
func (c CRD) StorageVersion() string {
	switch {
	case c.Storage != "":
		return c.Storage
	case len(c.Stored) > 0:
		return c.Stored[len(c.Stored)-1]
	case len(c.Served) == 1:
		return c.Served[0]
	}
	return ""
}
