package resolver

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
)

// A diagnosis is why a request has no solution, and what might give it one.
type diagnosis struct {
	lines []string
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
	faults := p.allFaults()
	if len(faults) > 0 {
		culprits := slices.DeleteFunc(slices.Clone(p.demands), func(c *choice) bool { return len(p.alone(c).allFaults()) == 0 })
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

const mendHint = "mend the catalog at the place named"

// allFaults returns the faults in the catalogs that stand between the problem and an answer.
func (p *problem) allFaults() []catalog.Fault {
	return slices.Concat(p.faults, p.solve(p.demands).brokenPicks())
}

// alone returns the problem of one demand by itself.
func (p *problem) alone(c *choice) *problem {
	req := p.Request
	req.Subscriptions, req.Orphans = nil, nil
	if c.subscription != nil {
		req.Subscriptions = []Subscription{*c.subscription}
	} else {
		req.Orphans = []*catalog.Bundle{c.nodes[0].bundle}
	}
	return p.newProblem(req)
}

func faultLines(faults []catalog.Fault) []string {
	const most = 5
	var lines []string
	seen := map[catalog.Fault]bool{}
	for _, f := range faults {
		if !seen[f] {
			seen[f], lines = true, append(lines, f.Error())
		}
	}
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
	verb := "installed"
	for _, sub := range subs {
		names = append(names, sub.Package)
		if sub.Installed != nil {
			verb = "resolved"
		}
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
	switch {
	case len(subs) == 0:
		return fmt.Sprintf("Nothing can be installed or upgraded%s because of %s.", where, phrase.And(csvs))
	case len(subs) == 1 && len(orphans) == 1 && orphans[0].Package == subs[0].Package:
		return fmt.Sprintf("%s cannot be %s: the CSV %s exists and is not referenced by a subscription.", names[0], verb, csvs[0])
	case len(orphans) > 0:
		return fmt.Sprintf("%s cannot be %s%s beside %s.", phrase.And(names), verb, where, phrase.And(csvs))
	}
	return fmt.Sprintf("%s cannot be %s%s%s.", phrase.And(names), verb, phrase.Agree(len(names), "", " together"), where)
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
