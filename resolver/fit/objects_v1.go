package fit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// CRDKind is the kind of a CRD's own manifest.
const CRDKind = "CustomResourceDefinition"

// clusterScopedKinds are those of the kinds that OLM v1 writes whose objects are in no namespace.
var clusterScopedKinds = []string{
	CRDKind, "ClusterRole", "ClusterRoleBinding", "PriorityClass", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
	"ConsoleYAMLSample", "ConsoleQuickStart", "ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin",
}

// IsNamespaced reports whether OLM v1 puts the objects of a kind into the extension's namespace.
func IsNamespaced(kind string) bool { return !slices.Contains(clusterScopedKinds, kind) }

// OutlivesCSV reports whether a bundle's objects of a kind stay when OLM v0's CSV is deleted.
func OutlivesCSV(kind string) bool {
	return !IsNamespaced(kind) || kind == "Role" || kind == "RoleBinding"
}

// ListsManifests reports whether all of a bundle's manifests are known, by name at least. The bundle may be nil.
// Some catalogs embed the CSV alone, and leave the others to the bundle's image.
func ListsManifests(b *catalog.Bundle) bool {
	return b != nil && (len(b.Manifests) > 1 || len(b.Manifests) == 1 && (!b.Manifests[0].Embedded || b.Manifests[0].API.Kind == CRDKind))
}

// ObjectsV1 returns those that OLM v1 writes for a bundle, but for the ones whose names it makes up. The bundle may be nil.
func (l *Library) ObjectsV1(b *catalog.Bundle) []cluster.Object {
	if b == nil {
		return nil
	}
	var objects []cluster.Object
	for _, m := range b.Manifests {
		if m.API.Kind != "ClusterServiceVersion" && m.Name != "" {
			objects = append(objects, cluster.Object{Kind: m.API.Kind, Name: m.Name})
		}
	}
	for _, name := range l.Manifests(b).Accounts {
		if name != "" && name != "default" {
			objects = append(objects, cluster.Object{Kind: "ServiceAccount", Name: name})
		}
	}
	for _, name := range l.Deployments(b) {
		objects = append(objects, cluster.Object{Kind: "Deployment", Name: name})
	}
	return group.Distinct(objects)
}

// CustomKind is what one CRD defines.
type CustomKind struct {
	Group, Kind string
	// CRD is its name. It is empty where only a catalog's olm.gvk tells of the kind.
	CRD string
}

// String gives the CRD's name, or else KIND.GROUP. kubectl takes either for the resources.
func (k CustomKind) String() string { return cmp.Or(k.CRD, k.Kind+"."+k.Group) }

// Is reports whether two are of one CRD, although only one may have its name.
func (k CustomKind) Is(other CustomKind) bool {
	if k.CRD != "" && other.CRD != "" {
		return k.CRD == other.CRD
	}
	return k.Group == other.Group && k.Kind == other.Kind
}

// KindOf returns what a CRD on the cluster defines.
func KindOf(c cluster.CRD) CustomKind {
	_, apiGroup, _ := strings.Cut(c.Name, ".")
	return CustomKind{Group: apiGroup, Kind: c.Kind, CRD: c.Name}
}

// CustomKinds returns what a bundle's CRDs define. Without its manifests, its APIs tell. The bundle may be nil.
func (l *Library) CustomKinds(b *catalog.Bundle) []CustomKind {
	if b == nil {
		return nil
	}
	if HasManifests(b) && ListsManifests(b) {
		return group.Map(l.Manifests(b).CRDCopies, func(d *CRD) CustomKind { return CustomKind{d.Group, d.Kind, d.Name} })
	}
	return group.Distinct(group.Map(b.APIs, func(api catalog.API) CustomKind { return CustomKind{Group: api.Group, Kind: api.Kind} }))
}

// Lacking returns those of some kinds for which a bundle has no CRD.
func (l *Library) Lacking(b *catalog.Bundle, kinds []CustomKind) []CustomKind {
	has := l.CustomKinds(b)
	return group.Filter(kinds, func(k CustomKind) bool { return !slices.ContainsFunc(has, k.Is) })
}

// deletedCRDs is removedCRDs for a generation that deletes them.
func (c comparison) deletedCRDs() []Obstacle {
	dropped := c.library.Lacking(c.To, group.Distinct(c.library.CustomKinds(c.From)))
	return group.Map(dropped, func(k CustomKind) Obstacle {
		return Obstacle{Kind: CRDRemoved, Name: k.String(), ObjectKind: k.Kind, Position: c.To.Position}
	})
}

// Preflight returns the changes of schema for which OLM v1 does not let one CRD replace another.
func (l *Library) Preflight(old, next *CRD) []Obstacle {
	var found []Obstacle
	for _, narrowing := range l.preflight(old, next) {
		o := next.obstacle(SchemaNarrowed, true)
		o.OLM, o.Narrowing = olm.V1, narrowing
		found = append(found, o)
	}
	return found
}

// checkOwnResources finds the resources of a bundle's own CRDs. A dry run cannot know their kinds yet.
func (in *installation) checkOwnResources() {
	for _, m := range in.bundle.Manifests {
		ownGroup := slices.ContainsFunc(in.bundle.APIs, func(api catalog.API) bool { return api.Group == m.API.Group && api.Kind == m.API.Kind })
		if ownGroup && !m.Direct && Installs(m.API.Kind, in.generation) {
			in.found = append(in.found, Obstacle{Kind: in.kind, Fails: true, Name: m.Name, ObjectKind: m.API.Kind, Position: m.Position, API: m.API})
		}
	}
}
