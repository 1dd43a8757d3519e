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

// defaultCatalogs are those that OpenShift moves to the next minor's image as it upgrades.
var defaultCatalogs = []string{"redhat-operators", "certified-operators", "community-operators", "redhat-marketplace"}

// switchesByItself reports whether a catalog is OpenShift's own, and not an administrator's under the same name.
func switchesByItself(c cluster.Catalog, p *cluster.Profile, generation olm.Generation) bool {
	name, _ := c.Object()
	isDefault := p.Cluster("").IsOpenShift() && slices.Contains(defaultCatalogs, strings.TrimPrefix(name, "openshift-"))
	onMirror := len(ClusterOf(p, generation).Originals(c.Image)) > 0
	return isDefault && !onMirror && (generation.UsesExtensions() || !p.OperatorHub.Disabled(name))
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
