package solve

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/solve/sat"
)

// A rule is the constraints that an explanation tells as one: the same statement about a bundle
// in each of its channels. They share a switch.
type rule struct {
	// constraint is the first of them.
	constraint
	nodes []*node
	on    sat.Lit
}

// conflict returns rules that cannot all hold while the forced nodes are picked, and of which
// none can be dropped. The problem must have no such solution.
func (p *problem) conflict(forced ...*node) []*rule {
	f := p.newFormula()
	rules := p.encodeRules(f)
	for _, lit := range f.lits(forced) {
		f.Clause(lit)
	}
	bySwitch := map[sat.Lit]*rule{}
	var switches []sat.Lit
	for _, r := range rules {
		bySwitch[r.on] = r
		switches = append(switches, r.on)
	}
	var conflict []*rule
	for _, on := range f.Shrink(switches, unwanted(rules)) {
		conflict = append(conflict, bySwitch[on])
	}
	return conflict
}

func (p *problem) encodeRules(f *formula) []*rule {
	type statement struct {
		kind        constraintKind
		bundle      *catalog.Bundle
		catalog     *catalog.Catalog
		requirement *catalog.Requirement
	}
	var rules []*rule
	newRule := func(c constraint) *rule {
		rules = append(rules, &rule{constraint: c, nodes: c.claimants, on: f.Var()})
		return rules[len(rules)-1]
	}
	aboutBundles := map[statement]*rule{}
	for c := range p.constraints {
		if c.redundant() {
			continue
		}
		if c.node == nil {
			p.encode(f, c, newRule(c).on)
			continue
		}
		key := statement{kind: c.kind, bundle: c.node.Bundle, catalog: c.node.Catalog}
		if c.kind == needed {
			key.requirement = c.choice.requirement
		}
		r := aboutBundles[key]
		if r == nil {
			r = newRule(c)
			aboutBundles[key] = r
		}
		r.nodes = append(r.nodes, c.node)
		p.encode(f, c, r.on)
	}
	return rules
}

// unwanted lists the sets of rules that an explanation is better without, so that among the
// minimal conflicts a short one is found. First comes each demand, then each kind of rule, and
// then each set of rules about one package and one subject, the smallest first.
func unwanted(rules []*rule) [][]sat.Lit {
	type topic struct {
		kind         constraintKind
		pkg, subject string
	}
	var demands, topics [][]sat.Lit
	byKind := map[constraintKind][]sat.Lit{}
	numbers := map[topic]int{}
	for _, r := range rules {
		if r.kind == demanded {
			demands = append(demands, []sat.Lit{r.on})
			continue
		}
		byKind[r.kind] = append(byKind[r.kind], r.on)

		key := topic{kind: r.kind, pkg: r.nodes[0].Bundle.Package}
		if r.kind == needed {
			key.subject = cmp.Or(r.choice.requirement.Package, r.choice.requirement.String())
		}
		number, known := numbers[key]
		if !known {
			number = len(topics)
			numbers[key] = number
			topics = append(topics, nil)
		}
		topics[number] = append(topics[number], r.on)
	}
	slices.Reverse(topics) // Of two as large, the one further from the request goes first.
	slices.SortStableFunc(topics, func(a, b []sat.Lit) int { return cmp.Compare(len(a), len(b)) })
	kinds := [][]sat.Lit{byKind[needed], byKind[oneOwner], byKind[onePerPackage], byKind[deprecated], byKind[unfit]}
	return slices.Concat(demands, kinds, topics)
}
