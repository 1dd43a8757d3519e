package resolver

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
)

// A diagnosis is why a request has no solution, and what might give it one.
type diagnosis struct {
	lines []string
	stuck bool
	// changes are worth trying. Removals are too, and are taken as steps towards a remedy if
	// nothing works alone.
	changes  []alternatives
	removals []change
	hints    []string
	// unfit is the bundles that the cluster keeps out.
	unfit []explain.Bar
}

func (r *Resolver) diagnose(req Request) diagnosis {
	if req.V1 {
		return r.diagnoseV1(req)
	}
	p := r.newProblem(req)
	if upgrade, ok := p.failedUpgrade(); ok {
		return p.diagnoseStuck(upgrade)
	}
	faults := p.allFaults()
	if len(faults) > 0 {
		culprits := slices.DeleteFunc(slices.Clone(p.demands), func(c *choice) bool { return len(p.only(c).allFaults()) == 0 })
		if len(culprits) == 0 {
			culprits = p.demands
		}
		d := p.blame(culprits, faultLines(faults), false)
		d.hints = append(d.hints, mendHint)
		return d
	}

	rules := p.conflict()
	var culprits []*choice
	for _, each := range rules {
		if each.kind == ruleDemand {
			culprits = append(culprits, each.choice)
		}
	}
	conflict := p.describe(rules)
	unfit := slices.DeleteFunc(slices.Clone(conflict.Bars), func(b explain.Bar) bool { return len(b.Reasons) == 0 })
	d := p.blame(culprits, conflict.Sentences(), len(unfit) > 0)
	d.unfit = unfit
	d.hints = p.sameVersionHints(culprits)
	var missing []string
	for _, need := range conflict.Needs {
		if text := need.Requirement.String(); len(need.Providers) == 0 && !slices.Contains(missing, text) {
			missing = append(missing, text)
		}
	}
	if len(missing) == 1 && len(missing[0]) < 60 {
		d.hints = append(d.hints, "a catalog that was not given may provide "+missing[0])
	} else if len(missing) > 0 {
		d.hints = append(d.hints, "a catalog that was not given may provide what is missing")
	}
	return d
}

// sameVersionHints tells how an orphan can come back under its subscription at the version that it
// has. Otherwise OLM installs the head over its data, whether or not any edge leads there.
func (p *problem) sameVersionHints(culprits []*choice) []string {
	var hints []string
	for _, c := range culprits {
		if c.subscription != nil {
			continue
		}
		orphan := c.nodes[0].bundle
		req := apply(p.withStock(true), p.deleteOrphan(orphan))
		sub := req.subscription(orphan.Package)
		if sub == nil || sub.Installed != nil {
			continue
		}
		fresh := p.Step(req)
		sub.StartingCSV = orphan.Name
		if pick := fresh.Pick(orphan.Package); runs(fresh) && pick.Bundle.Name != orphan.Name && runs(p.Step(req)) {
			hints = append(hints, fmt.Sprintf("to come back at the same version and upgrade from there, first set startingCSV %s", orphan.Name))
		}
	}
	return hints
}

const mendHint = "mend the catalog at the place named"

// allFaults returns the faults in the catalogs that stand between the problem and an answer.
func (p *problem) allFaults() []catalog.Fault {
	return slices.Concat(p.faults, p.solve(p.demands).brokenPicks())
}

func faultLines(faults []catalog.Fault) []string {
	const most = 5
	lines := group.Distinct(group.Map(faults, catalog.Fault.Error))
	if len(lines) > most {
		lines = append(lines[:most-1], fmt.Sprintf("and %d more faults", len(lines)-most+1))
	}
	return append([]string{"The catalog is faulty:"}, lines...)
}

// blame frames the causes with who is affected, and lists the changes to the culprits.
func (p *problem) blame(culprits []*choice, causes []string, byCluster bool) diagnosis {
	var d diagnosis
	var subs []*Subscription
	var orphans []*catalog.Bundle
	for _, c := range culprits {
		if c.subscription == nil {
			orphans = append(orphans, c.nodes[0].bundle)
			d.removals = append(d.removals, p.deleteOrphan(c.nodes[0].bundle))
		}
	}
	for _, c := range culprits {
		if c.subscription != nil {
			subs = append(subs, c.subscription)
			d.changes = append(d.changes, p.resubscribe(*c.subscription)...)
			d.removals = append(d.removals, p.unsubscribe(*c.subscription))
		}
	}
	where := ""
	if byCluster {
		where = " on " + p.Cluster.String()
	}
	d.lines = append([]string{headline(subs, orphans, where)}, causes...)

	var blocked []string
	for _, c := range p.demands {
		if c.subscription != nil && !slices.Contains(culprits, c) {
			blocked = append(blocked, c.subscription.Package)
		}
	}
	if len(blocked) > 0 {
		d.lines = append(d.lines, fmt.Sprintf("%s %s too: OLM resolves a namespace as a whole.",
			blocker(subs, orphans), phrase.And(phrase.Few(slices.Compact(blocked), 6))))
	}
	return d
}

func headline(subs []*Subscription, orphans []*catalog.Bundle, where string) string {
	var names []string
	for _, sub := range subs {
		names = append(names, sub.Package)
	}
	if len(slices.Compact(slices.Clone(names))) < len(names) {
		for i, sub := range subs {
			names[i] = sub.Catalog + ":" + sub.String()
		}
	}
	var csvs []string
	for _, b := range orphans {
		csvs = append(csvs, b.Name)
	}
	if len(subs) == 0 {
		return fmt.Sprintf("Nothing can be installed or upgraded%s because of %s.", where, phrase.And(csvs))
	}
	failure := phrase.And(names) + " cannot be installed" + phrase.Agree(len(names), "", " together")
	if slices.ContainsFunc(subs, func(sub *Subscription) bool { return sub.Installed != nil }) {
		failure = phrase.And(names) + phrase.Agree(len(names), " can be neither kept nor upgraded", " cannot be in one namespace")
	}
	switch {
	case len(subs) == 1 && len(orphans) == 1 && orphans[0].Package == subs[0].Package:
		return fmt.Sprintf("%s: the CSV %s exists and is not referenced by a subscription.", failure, csvs[0])
	case len(orphans) > 0:
		return fmt.Sprintf("%s%s beside %s.", failure, where, phrase.And(csvs))
	}
	return failure + where + "."
}

func blocker(subs []*Subscription, orphans []*catalog.Bundle) string {
	switch {
	case len(subs)+len(orphans) > 1:
		return "This conflict blocks"
	case len(subs) == 1:
		return "The subscription to " + subs[0].Package + " blocks"
	}
	return "The CSV " + orphans[0].Name + " blocks"
}
