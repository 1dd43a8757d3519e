// Package sat adds to gini the two things that resolution needs: at-most-one constraints that can
// be switched off, and minimal conflicts.
//
// Nothing in it is promised.
package sat

import (
	"context"
	"slices"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"

	"github.com/olmsim/olmsim/internal/interrupt"
)

// Lit is a variable or its negation.
type Lit = z.Lit

// Formula is a conjunction of clauses.
//
// The clauses by themselves must be satisfiable: whatever can conflict must depend on an assumption.
// Once gini has found a conflict that needs no assumption, a later call can end the process.
type Formula struct {
	ctx    context.Context
	solver *gini.Gini
}

// New returns an empty formula. Once ctx ends, solving it leaves the enclosing interrupt.Run.
func New(ctx context.Context) Formula { return Formula{ctx, gini.New()} }

// Var returns a new variable.
func (f Formula) Var() Lit { return f.solver.Lit() }

// Clause requires one of lits to hold.
func (f Formula) Clause(lits ...Lit) {
	for _, lit := range lits {
		f.solver.Add(lit)
	}
	f.solver.Add(z.LitNull)
}

// AtMostOne requires, where guard holds, that at most one of lits does. A literal that is listed
// twice counts twice. The encoding is sequential, so linear in size.
func (f Formula) AtMostOne(guard Lit, lits []Lit) {
	earlier := f.Var() // true if one of the literals so far is
	for _, lit := range lits {
		f.Clause(guard.Not(), earlier.Not(), lit.Not())
		next := f.Var()
		f.Clause(earlier.Not(), next)
		f.Clause(lit.Not(), next)
		earlier = next
	}
}

// Satisfiable reports whether the formula has a solution in which all of assumed hold.
func (f Formula) Satisfiable(assumed ...Lit) bool {
	return Solve(f.ctx, f.solver, assumed...) == 1
}

// Solve is gini's Solve, in slices of time between which it looks at ctx. What gini has learnt is kept.
func Solve(ctx context.Context, solver *gini.Gini, assumed ...Lit) int {
	const slice = 200 * time.Millisecond
	for {
		interrupt.Check(ctx)
		solver.Assume(assumed...)
		if result := solver.Try(slice); result != 0 {
			return result
		}
	}
}

// Shrink takes assumptions that cannot all hold, and returns a subset that cannot either and from
// which none can be dropped. It first tries to drop each of the unwanted sets whole, in order,
// which steers it to one conflict among several.
func (f Formula) Shrink(assumed []Lit, unwanted [][]Lit) []Lit {
	drop := func(lits []Lit) bool {
		dropped := make(map[Lit]bool, len(lits))
		for _, lit := range lits {
			dropped[lit] = true
		}
		rest := slices.DeleteFunc(slices.Clone(assumed), func(lit Lit) bool { return dropped[lit] })
		if len(rest) < len(assumed) && f.Satisfiable(rest...) {
			return false
		}
		assumed = rest
		return true
	}
	for _, lits := range unwanted {
		drop(lits)
	}
	var bisect func([]Lit)
	bisect = func(lits []Lit) {
		if !drop(lits) && len(lits) > 1 {
			bisect(lits[len(lits)/2:])
			bisect(lits[:len(lits)/2])
		}
	}
	bisect(assumed)
	return assumed
}
