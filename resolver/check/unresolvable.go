package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
	"github.com/olmsim/olmsim/resolver/wording/explain"
)

var unresolvable = &Rule{
	ID:       "unresolvable",
	Severity: finding.Error,
	Doc: "A head that cannot be installed with its dependencies, anywhere or on a given cluster. " +
		"A warning where it needs a package or an API that no input has at all, and the base did not have either.",
	needs: []*need{needsSoundPackage},
	run: func(p *pass) {
		if !p.OLM.InstallsDependencies() {
			return // Any dependency is for refused-by-v1.
		}
		for _, pkg := range p.soundPackages() {
			for _, channel := range pkg.Channels {
				p.checkHead(pkg.catalog, channel, channel.Heads()[0].Bundle)
			}
		}
	},
}

func (p *pass) checkHead(c *catalog.Catalog, channel *catalog.Channel, head *catalog.Bundle) {
	o := observation{channel: channel.Name, bundle: head, position: head.Position}
	if reasons := p.obstacles(c, channel, head, nil); len(reasons) > 0 {
		o.cause = fmt.Sprint(head.Name, group.Map(reasons, func(r cluster.Reason) cluster.Code { return r.Code }))
		o.message = func(all summary) string {
			why := strings.Join(group.Map(reasons, func(r cluster.Reason) string { return r.Message }), "; it ")
			return fmt.Sprintf("%s cannot be installed: it %s. Subscribers get an older release or none. "+
				"Mend the requirement, or publish what it needs.", all.heads(), why)
		}
		p.report(o)
		return
	}

	step := p.engine().Step(p.stockRequest(c, channel, nil, nil))
	if !step.Satisfiable {
		failure := p.engine().Explain(p.stockRequest(c, channel, nil, nil))
		chain := wording.Failure(failure)[1:] // The first line is a headline.
		o.cause = "subscription"
		o.message = func(all summary) string {
			return fmt.Sprintf("Every new subscription to %s of %s fails. %s", all.channels(), head.Package, strings.Join(chain, " "))
		}
		p.report(o)
		return
	}
	if len(step.Picks) > 1 {
		for _, on := range p.clustersFor(head) {
			p.checkDependenciesRun(o, p.engine().Step(p.stockRequest(c, channel, nil, on)), on)
		}
	}
	p.checkAbsentProviders(o, step)
}

// checkDependenciesRun leaves what keeps the head itself off a cluster to the rules about that.
func (p *pass) checkDependenciesRun(o observation, step solve.Step, on *cluster.Cluster) {
	if !p.hasVersion() {
		return
	}
	for _, pick := range notRunning(step) {
		if pick.RequiredBy == nil {
			continue
		}
		o.cluster = on
		o.cause = "dependency " + pick.Bundle.Name
		o.message = func(all summary) string {
			return fmt.Sprintf("%s cannot be installed on %s: OLM picks the dependency %s, which %s and %s. "+
				"Narrow the requirement to releases that run there, or keep this release out of those clusters' catalogs.",
				all.heads(), all.clusters(), explain.Name(pick.Bundle), pick.Fit.Reasons[0].Detail.General(), fateOf(pick))
		}
		p.report(o)
	}
}

func (p *pass) checkAbsentProviders(o observation, step solve.Step) {
	absentIn := func(all summary) string {
		return phrase.And(phrase.Few(slices.Sorted(slices.Values(all.detailList())), 4))
	}
	taken := o
	taken.cause = "taken"
	taken.message = func(all summary) string {
		return fmt.Sprintf("%s %s %s, which the base had and no input has now. New subscriptions fail unless another catalog provides that.",
			all.heads(), all.verb("needs"), absentIn(all))
	}
	o.severity, o.cause = finding.Warning, "absent"
	o.message = func(all summary) string {
		return fmt.Sprintf("%s %s %s, which no input has. OLM installs %s only where another catalog provides that; "+
			"an API that the cluster merely serves does not count. Give that catalog with --with.",
			all.heads(), all.verb("needs"), absentIn(all), all.them())
	}
	for _, pick := range step.Picks {
		for _, r := range pick.Bundle.Requirements {
			if !p.absent(r) {
				continue
			}
			each := o
			if p.base != nil && p.base.hasProvider(r, pick.Bundle.Package) {
				each = taken
			}
			each.detail = r.String() + phrase.If(pick.Bundle != o.bundle, " (through "+explain.Name(pick.Bundle)+")")
			p.report(each)
		}
	}
}

// hasProvider reports whether a package other than the dependent has what it requires.
func (t *target) hasProvider(r *catalog.Requirement, dependent string) bool {
	return slices.ContainsFunc(t.index.ProvidingPackages(r), func(pkg *catalog.Package) bool { return pkg.Name != dependent })
}
