package cluster

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// Profile is a cluster as a file that users keep.
type Profile struct {
	KubeVersion      KubeVersion      `json:"kubeVersion,omitzero"`
	OpenShiftVersion OpenShiftVersion `json:"openshiftVersion,omitzero"`
	Architectures    []string         `json:"architectures,omitempty"`
	// APIs are served in addition to the built-in ones of the version.
	APIs           []catalog.API   `json:"apis,omitempty"`
	OperatorGroups []OperatorGroup `json:"operatorGroups,omitempty"`
	Installed      []Installed     `json:"installed,omitempty"`
	Subscriptions  []Subscription  `json:"subscriptions,omitempty"`
	Extensions     []Extension     `json:"extensions,omitempty"`
}

// OperatorGroup says which namespaces the operators of one namespace watch.
type OperatorGroup struct {
	Namespace string `json:"namespace,omitempty"`
	// Targets is empty for all namespaces.
	Targets []string `json:"targets,omitempty"`
}

// Installed is a ClusterServiceVersion on the cluster.
type Installed struct {
	Bundle    string `json:"bundle"`
	Namespace string `json:"namespace,omitempty"`
	// Catalog names the catalog in which to look for the bundle's properties.
	Catalog string `json:"catalog,omitempty"`
	// Package and Version identify a bundle that no catalog has any more.
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`
	// Orphan is set where no subscription refers to the bundle although one names its package.
	Orphan bool `json:"orphan,omitzero"`

	// Position is where the entry was read from. It is zero for one from the command line.
	Position catalog.Position `json:"-"`
}

// Subscription asks OLM v0 for a package.
type Subscription struct {
	Package string `json:"package"`
	// Channel may be empty, which to OLM means any channel, the default one first.
	Channel     string   `json:"channel,omitempty"`
	Namespace   string   `json:"namespace,omitempty"`
	Catalog     string   `json:"catalog,omitempty"`
	Approval    Approval `json:"approval,omitempty"`
	StartingCSV string   `json:"startingCSV,omitempty"`
	// Name is the name of the Subscription object, where that is not the package's.
	Name string `json:"name,omitempty"`

	// Position is where the entry was read from. It is zero for one from the command line.
	Position catalog.Position `json:"-"`
}

// Extension asks OLM v1 for a package.
type Extension struct {
	Package string `json:"package"`
	// Channels may be empty, which means any channel.
	Channels []string `json:"channels,omitempty"`
	// Version is a range in the syntax of OLM v1, or empty.
	Version string `json:"version,omitempty"`
	// SelfCertified lets an upgrade ignore the catalog's edges.
	SelfCertified bool   `json:"selfCertified,omitzero"`
	Namespace     string `json:"namespace,omitempty"`
	// Catalogs are the catalogs that the extension selects. Empty means all.
	Catalogs []string `json:"catalogs,omitempty"`

	// Position is where the entry was read from. It is zero for one from the command line.
	Position catalog.Position `json:"-"`
}

// Approval is a subscription's installPlanApproval. Empty means Automatic.
type Approval string

// The approval modes.
const (
	Automatic Approval = "Automatic"
	Manual    Approval = "Manual"
)

// MoveTo sets the profile's versions to those that are not zero. Where only one is given, the
// other follows it.
func (p *Profile) MoveTo(kube KubeVersion, openShift OpenShiftVersion) {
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
	c := &Cluster{kube: p.KubeVersion, openShift: p.OpenShiftVersion, architectures: p.Architectures}
	if c.kube.IsZero() && c.IsOpenShift() {
		c.kube = c.openShift.Kube()
	}
	for _, group := range p.OperatorGroups {
		if group.Namespace == namespace {
			c.installModes = group.installModes()
		}
	}
	if c.kube.IsZero() && len(p.APIs)+len(c.architectures)+len(c.installModes) == 0 {
		return nil
	}
	return c.Serving(p.APIs...)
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

// Narrow drops what is installed or asked for in other namespaces.
func (p *Profile) Narrow(namespace string) {
	p.OperatorGroups = slices.DeleteFunc(p.OperatorGroups, func(each OperatorGroup) bool { return each.Namespace != namespace })
	p.Installed = slices.DeleteFunc(p.Installed, func(each Installed) bool { return each.Namespace != namespace })
	p.Subscriptions = slices.DeleteFunc(p.Subscriptions, func(each Subscription) bool { return each.Namespace != namespace })
	p.Extensions = slices.DeleteFunc(p.Extensions, func(each Extension) bool { return each.Namespace != namespace })
}
