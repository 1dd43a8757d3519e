package cluster

import (
	"slices"
	"strings"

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

// Cluster returns the cluster as operators in a namespace meet it, or nil if the profile says
// nothing that could keep a bundle off it.
func (p *Profile) Cluster(namespace string) *Cluster {
	c := &Cluster{kube: p.KubeVersion, openShift: p.OpenShiftVersion, architectures: p.Architectures, apiVersions: p.APIVersions}
	if c.kube.IsZero() && c.IsOpenShift() {
		c.kube = c.openShift.Kube()
	}
	for _, g := range p.OperatorGroups {
		if g.Namespace == namespace {
			c.installModes = g.installModes()
		}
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

// SetServed records what a cluster serves, less what goes without saying for its version, which
// must be set first. Built-in APIs must not be listed, or they would outlive their removal when
// the profile is moved to a later version.
func (p *Profile) SetServed(apis []catalog.API, groupVersions []string) {
	bare := (&Profile{KubeVersion: p.KubeVersion, OpenShiftVersion: p.OpenShiftVersion}).Cluster("")
	p.APIs, p.APIVersions = nil, nil
	known := map[string]bool{}
	for api := range builtin().spans {
		known[api.GroupVersion()] = true
	}
	for _, api := range group.Distinct(apis) {
		known[api.GroupVersion()] = true
		if _, isBuiltin := builtin().spans[api]; !bare.Serves(api) && (!isBuiltin || bare != nil) {
			p.APIs = append(p.APIs, api)
		}
	}
	for _, each := range group.Distinct(groupVersions) {
		if !known[each] && (!bare.IsOpenShift() || openShiftKinds[each] == "") {
			p.APIVersions = append(p.APIVersions, each)
		}
	}
	slices.SortFunc(p.APIs, func(a, b catalog.API) int { return strings.Compare(a.String(), b.String()) })
	slices.Sort(p.APIVersions)
}

func (g OperatorGroup) installModes() []string {
	own := slices.Contains(g.Targets, g.Namespace)
	switch {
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
	return group.Distinct(slices.Concat(group.Map(p.Subscriptions, func(s Subscription) string { return s.Package }),
		group.Map(p.Extensions, func(e Extension) string { return e.Package })))
}

// Narrow drops what is installed or asked for in other namespaces.
func (p *Profile) Narrow(namespace string) {
	p.OperatorGroups = slices.DeleteFunc(p.OperatorGroups, func(each OperatorGroup) bool { return each.Namespace != namespace })
	p.Installed = slices.DeleteFunc(p.Installed, func(each Installed) bool { return each.Namespace != namespace })
	p.Subscriptions = slices.DeleteFunc(p.Subscriptions, func(each Subscription) bool { return each.Namespace != namespace })
	p.Extensions = slices.DeleteFunc(p.Extensions, func(each Extension) bool { return each.Namespace != namespace })
}
