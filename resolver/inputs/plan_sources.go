package inputs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/plan"
)

// switchesByItself reports whether a catalog is OpenShift's own, and not an administrator's under the same name.
func switchesByItself(c cluster.Catalog, p *cluster.Profile, generation olm.Generation) bool {
	name, _ := c.Object()
	on := p.Cluster("")
	isDefault := on.IsOpenShift() && on.HasDefaultCatalog(strings.TrimPrefix(name, "openshift-"))
	onMirror := len(ClusterOf(p, generation).Originals(c.Image)) > 0
	disabled := p.OperatorHub.Disabled(name) || slices.Contains(p.ClusterVersion.DisabledCapabilities, cluster.MarketplaceCapability)
	return isDefault && !onMirror && (generation == olm.V1 || !disabled)
}

// retiredAt returns the first of a cluster's versions that no longer has one of its default catalogs, or 0.
func retiredAt(c cluster.Catalog, profiles []*cluster.Profile, generation olm.Generation) int {
	return max(0, slices.IndexFunc(profiles, func(p *cluster.Profile) bool { return !switchesByItself(c, p, generation) }))
}

// clustersOf is ClusterOf for the versions that one cluster goes through.
func clustersOf(profiles []*cluster.Profile, sources []source.Source, generation olm.Generation) []source.Cluster {
	clusters := group.Map(profiles, func(p *cluster.Profile) source.Cluster { return ClusterOf(p, generation) })
	for _, s := range sources {
		if first := retiredAt(objectOf(s.Name, profiles[0], nil, generation), profiles, generation); first > 0 {
			for i := first; i < len(clusters); i++ {
				clusters[i].Retired = append(clusters[i].Retired, s.Name)
			}
		}
	}
	return clusters
}

func (r *Reader) planSources(switchArgs []string, given []source.Source, profiles []*cluster.Profile, requests []bind.Request) ([]plan.Source, error) {
	names := sourceNames(given)
	switches, err := byCatalog("catalog-switch", switchArgs, names)
	if err != nil {
		return nil, err
	}
	var all []plan.Source
	for _, a := range given {
		s := plan.Source{Name: a.Name, Object: objectOf(a.Name, profiles[0], requests, r.OLM)}
		image := source.ImageForEachMinor(s.Object.Image, profiles[0].Cluster("").Minor())
		if reference, ok := load.Reference(a.Path); ok {
			image = reference
		}
		if a.Image != "" {
			image = a.Image
		}
		s.Images = group.Map(profiles, func(p *cluster.Profile) string { return source.Expand(image, p.Cluster("").Minor()) })
		if source.HasPlaceholder(a.Path) && !source.HasPlaceholder(image) {
			s.Images = s.Images[:1] // One image cannot hold every version's catalog.
		}
		s.RetiredAt = retiredAt(s.Object, profiles, r.OLM)
		switch switches[a.Name] {
		case "":
			s.Follows = switchesByItself(s.Object, profiles[0], r.OLM)
		case "auto":
			s.Follows = true
		case "manual":
		default:
			return nil, fmt.Errorf("--catalog-switch %s=%s: expected auto or manual", a.Name, switches[a.Name])
		}
		all = append(all, s)
	}
	return all, nil
}

// objectOf returns the cluster's catalog that a source is, or stands in for.
func objectOf(name string, p *cluster.Profile, requests []bind.Request, generation olm.Generation) cluster.Catalog {
	standsFor := name
	for _, req := range requests {
		for _, bound := range req.Subscriptions {
			for _, written := range p.Subscriptions {
				same := written.Package == bound.Package && written.Namespace == bound.Namespace
				if same && bound.Catalog == name && written.Catalog != "" {
					standsFor = written.Catalog
				}
			}
		}
	}
	catalogs := catalogsOn(p, generation)
	for _, wanted := range []string{name, standsFor} {
		if i := slices.IndexFunc(catalogs, func(c cluster.Catalog) bool { return c.Name == wanted }); i >= 0 {
			return catalogs[i]
		}
	}
	return cluster.Catalog{Name: standsFor}
}
