package solve

import (
	"slices"

	"github.com/olmsim/olmsim/resolver/solve/sat"
)

// A formula is a problem's constraints as clauses.
//
// Each clause holds only while a switch is assumed to be on. Conflicts are found by turning
// switches off. The formula by itself is therefore always satisfiable, which package sat requires.
type formula struct {
	sat.Formula
	// picked has a variable for each node, by its number.
	picked []sat.Lit
	// met has a variable for "a node of this pool is picked". It keeps n versions that each need
	// one of m others at n+m literals.
	met map[*pool]sat.Lit
	// all is the one switch of a formula that is only asked for solutions.
	all sat.Lit
}

func (p *problem) newFormula() *formula {
	f := &formula{Formula: sat.New(p.ctx), met: map[*pool]sat.Lit{}}
	for range p.nodes {
		f.picked = append(f.picked, f.Var())
	}
	return f
}

// encode adds a constraint that holds while the given switch is on.
func (p *problem) encode(f *formula, c constraint, on sat.Lit) {
	switch c.kind {
	case demanded:
		f.Clause(append(f.lits(p.options(c.choice)), on.Not())...)
	case needed:
		f.Clause(on.Not(), f.picked[c.node.number].Not(), f.metBy(c.choice.pool))
	case unfit, deprecated:
		f.Clause(on.Not(), f.picked[c.node.number].Not())
	case onePerPackage, oneOwner:
		f.AtMostOne(on, f.lits(c.claimants))
	}
}

func (f *formula) metBy(options *pool) sat.Lit {
	met, known := f.met[options]
	if !known {
		met = f.Var()
		f.met[options] = met
		f.Clause(append(f.lits(options.nodes), met.Not())...)
	}
	return met
}

func (f *formula) lits(nodes []*node) []sat.Lit {
	lits := make([]sat.Lit, len(nodes), len(nodes)+1)
	for i, n := range nodes {
		lits[i] = f.picked[n.number]
	}
	return lits
}

// redundant reports whether a constraint keeps apart only nodes that onePerPackage keeps apart anyway.
func (c constraint) redundant() bool {
	if c.kind != oneOwner {
		return false
	}
	pkg := c.claimants[0].Bundle.Package
	inOtherPackage := func(n *node) bool { return n.Bundle.Package != pkg }
	repeated := len(slices.Compact(slices.Clone(c.claimants))) < len(c.claimants)
	return pkg != "" && !repeated && !slices.ContainsFunc(c.claimants, inOtherPackage)
}

// solvable reports whether the problem has a solution that holds all of nodes.
func (p *problem) solvable(nodes ...*node) bool {
	if p.formula == nil {
		p.formula = p.newFormula()
		p.formula.all = p.formula.Var()
		for c := range p.constraints {
			if !c.redundant() {
				p.encode(p.formula, c, p.formula.all)
			}
		}
	}
	return p.formula.Satisfiable(append(p.formula.lits(nodes), p.formula.all)...)
}
