package check

import (
	"cmp"
	"iter"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// A pass is one rule at work on one package of one target, as in go/analysis.
type pass struct {
	*target
	*worker
	rule *Rule
	// name is that of the package. It is empty for Rule.runOnCatalogs.
	name         string
	library      *library
	observations []*observation
}

// report records an observation.
func (p *pass) report(o observation) {
	o.rule = p.rule
	o.target = p.target
	o.pkg = cmp.Or(o.pkg, p.name)
	o.severity = cmp.Or(o.severity, p.rule.Severity)
	if p.rule.perRelease && o.bundle != nil {
		switch p.standingOf(o.bundle) {
		case withdrawn: // To skip a release is the way to mend one that is published.
			o.severity = min(o.severity, finding.Warning)
			o.quiet = true
		case superseded:
			o.quiet = o.quiet || o.severity < finding.Error
		}
	}
	p.observations = append(p.observations, &o)
}

// packages returns the package as each of the target's catalogs has it. Most often that is one catalog.
func (p *pass) packages() []listing { return listings(p.Catalogs, p.name) }

// soundPackages leaves out what operator-registry refuses. There, one fault would bring many
// findings that go away with it.
func (p *pass) soundPackages() []listing {
	return slices.DeleteFunc(p.packages(), func(pkg listing) bool { return pkg.Broken() || len(pkg.Channels) == 0 })
}

// bundlesWith yields the package's bundles that have what the rule reads.
func (p *pass) bundlesWith(has func(*catalog.Bundle) bool) iter.Seq2[*catalog.Package, *catalog.Bundle] {
	return func(yield func(*catalog.Package, *catalog.Bundle) bool) {
		for _, pkg := range p.packages() {
			for _, b := range pkg.Bundles {
				interrupt.Check(p.ctx)
				if has(b) && !yield(pkg.Package, b) {
					return
				}
			}
		}
	}
}

func anyBundle(*catalog.Bundle) bool { return true }

func hasCSV(b *catalog.Bundle) bool { return b.CSV != nil }

func listsManifests(b *catalog.Bundle) bool { return len(b.Manifests) > 0 }

// releases yields the bundles whose manifests were loaded.
func (p *pass) releases() iter.Seq[release] {
	return func(yield func(release) bool) {
		for _, b := range p.bundlesWith(fit.HasManifests) {
			if !yield(p.library.release(b)) {
				return
			}
		}
	}
}

// wholeBundles yields the releases that OLM installs, and of which more than the CSV is known.
func (p *pass) wholeBundles() iter.Seq[release] {
	return func(yield func(release) bool) {
		for r := range p.releases() {
			isWhole := r.objects.CSV != nil && !fit.WithoutOLM(r.Bundle) && !fit.EmbedsOnlyCSV(r.Bundle)
			if isWhole && !yield(r) {
				return
			}
		}
	}
}

// clustersFor returns the clusters to judge a bundle by: those given, less the ones whose catalogs
// would not list it. If none with a version is given, it is the newest that the bundle is meant for.
func (p *pass) clustersFor(b *catalog.Bundle) []*cluster.Cluster {
	if !p.hasVersion() {
		return []*cluster.Cluster{cluster.Newest(b)}
	}
	return slices.DeleteFunc(slices.Clone(p.Clusters), func(on *cluster.Cluster) bool { return unlisted(on, b) })
}

// serversFor returns the clusters whose API servers judge a bundle's objects. A bundle that is meant
// for none of those given is judged all the same.
func (p *pass) serversFor(b *catalog.Bundle) []*cluster.Cluster {
	if clusters := p.clustersFor(b); len(clusters) > 0 {
		return clusters
	}
	return []*cluster.Cluster{cluster.Newest(b)}
}

// unlisted reports whether a bundle's com.redhat.openshift.versions keeps it out of a cluster's catalogs.
func unlisted(on *cluster.Cluster, b *catalog.Bundle) bool {
	isUnlisted := func(r cluster.Reason) bool { return r.Unlisted }
	return b.OpenShiftVersions != "" && slices.ContainsFunc(on.Fit(b).Reasons, isUnlisted)
}

// engine takes for granted what no input has at all, since that may well be in a catalog that was not given.
func (p *pass) engine() *lifecycle.Engine {
	if p.engines[p.target] == nil {
		engine := lifecycle.New(p.ctx, p.index)
		engine.Granted = p.absent
		p.engines[p.target] = engine
	}
	p.engines[p.target].Library = &p.library.Library
	return p.engines[p.target]
}

// stockRequest is a namespace with one subscription, under stock OLM. Installed and on may be nil.
func (p *pass) stockRequest(c *catalog.Catalog, channel *catalog.Channel, installed *catalog.Bundle, on *cluster.Cluster) solve.Request {
	subscription := solve.Subscription{
		Subscription: cluster.Subscription{Catalog: c.Name, Package: p.name, Channel: channel.Name},
		Installed:    installed,
	}
	return solve.Request{Stock: true, Cluster: on, Subscriptions: []solve.Subscription{subscription}}
}

// obstacles returns all that keeps a bundle out of an empty namespace. On may be nil.
func (p *pass) obstacles(c *catalog.Catalog, channel *catalog.Channel, b *catalog.Bundle, on *cluster.Cluster) []cluster.Reason {
	return wording.Obstacles(p.engine().Obstacles(c.Name, channel.Name, b, on), p.index.Catalogs)
}
