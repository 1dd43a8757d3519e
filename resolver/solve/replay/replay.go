// Package replay retraces the steps of OLM's own search, for the few problems in which they matter.
//
// OLM means to give each choice its best candidate. But a choice keeps its place in its list when
// the search backs up past it, so the candidates that it has tried are not tried again although
// what ruled them out has been undone. A choice that has run out stays unmet, and OLM does not
// notice. How far the search backs up depends on the order of the variables, which is random.
//
// Nothing in it is promised.
package replay

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/go-air/gini"
	"github.com/go-air/gini/logic"
	"github.com/go-air/gini/z"

	"github.com/olmsim/olmsim/resolver/solve/sat"
)

// Instance is about nodes that are numbered from 0.
type Instance struct {
	// Choices has the candidates of each choice, best first.
	Choices [][]int
	// Needs has the choices that come with each node.
	Needs [][]int
	// Demands are choices that must be met, and Fixed are nodes that must be chosen.
	Demands, Fixed []int
	Barred         []int
	// Exclusive has sets of which at most one node may be chosen.
	Exclusive [][]int
}

// Answer is where a search ends.
type Answer struct {
	Chosen []bool
	// For has the node that was picked for a choice, unless it was met already or had run out.
	For map[int]int
}

const (
	undecided = 0
	fails     = -1

	// maxPicks is the number of picks after which a search is given up. OLM's own can take hours.
	maxPicks = 5000
)

// An attempt is a choice and how far down its list the search has come.
type attempt struct {
	choice, rank int
	// node is what has been picked, or -1, and opened is the number of choices that came with it.
	node, opened int
}

type search struct {
	Instance
	circuit *logic.C
	solver  *gini.Gini
	lits    []z.Lit
	rules   []z.Lit
	picked  []bool
	open    []attempt
	made    []attempt
}

// End is how a search ends.
type End int

// The ways to end.
const (
	Answered End = iota
	// Failed means that OLM would have no answer in this order.
	Failed
	// Capped means that the search was given up.
	Capped
)

// giniGivesUp is what gini panics with where a test scope was left in conflict. OLM crashes there too.
const giniGivesUp = "test after unresolved unsat."

// Run searches a problem that has a solution, with one of the orders that chance could give OLM.
func Run(ctx context.Context, p *Instance, seed uint64) (_ Answer, end End) {
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case giniGivesUp:
			end = Failed
		default:
			panic(cause)
		}
	}()
	random := rand.New(rand.NewPCG(seed, 0))
	s := newSearch(p)
	s.encode(random)
	s.solver.Assume(s.rules...)
	state, _ := s.solver.Test(nil)
	if seed > 0 {
		random.Shuffle(len(s.open), func(i, j int) { s.open[i], s.open[j] = s.open[j], s.open[i] })
	}

	for range maxPicks {
		switch {
		case state == fails && len(s.made) == 0:
			return Answer{}, Failed
		case state == fails:
			state = s.retreat()
		case len(s.open) > 0:
			state = s.advance(state)
		case state == undecided:
			state = sat.Solve(ctx, s.solver)
		default:
			return s.finish(), Answered
		}
	}
	return Answer{}, Capped
}

// newSearch gives each demand and each exclusive set a fixed node of its own, as OLM does.
// The search starts by picking the fixed nodes, and so can take even those back.
func newSearch(p *Instance) *search {
	s := &search{Instance: *p, circuit: logic.NewC(), solver: gini.New()}
	s.Choices, s.Needs, s.Fixed = slices.Clip(p.Choices), slices.Clip(p.Needs), nil
	fix := func(node int) {
		s.Fixed, s.open = append(s.Fixed, node), append(s.open, attempt{choice: len(s.Choices)})
		s.Choices = append(s.Choices, []int{node})
	}
	addFixed := func(needs ...int) {
		fix(len(s.Needs))
		s.Needs = append(s.Needs, needs)
	}
	for _, choice := range p.Demands {
		addFixed(choice)
	}
	for _, node := range p.Fixed {
		fix(node)
	}
	for range p.Exclusive {
		addFixed()
	}
	s.lits, s.picked = make([]z.Lit, len(s.Needs)), make([]bool, len(s.Needs))
	return s
}

func (s *search) litsOf(nodes []int) []z.Lit {
	lits := make([]z.Lit, len(nodes))
	for i, node := range nodes {
		lits[i] = s.lits[node]
	}
	return lits
}

// encode gives the formula the shape that OLM gives it, since what the solver learns from a conflict depends on that.
func (s *search) encode(random *rand.Rand) {
	order := random.Perm(len(s.lits))
	for _, node := range order {
		s.lits[node] = s.circuit.Lit()
	}
	firstExclusive := len(s.lits) - len(s.Exclusive)
	for _, node := range order {
		for _, choice := range s.Needs[node] {
			s.rules = append(s.rules, s.circuit.Ors(append([]z.Lit{s.lits[node].Not()}, s.litsOf(s.Choices[choice])...)...))
		}
		if node >= firstExclusive {
			s.rules = append(s.rules, s.circuit.CardSort(s.litsOf(s.Exclusive[node-firstExclusive])).Leq(1))
		}
	}
	for _, lit := range s.litsOf(s.Barred) {
		s.rules = append(s.rules, lit.Not())
	}
	s.rules = append(s.rules, s.litsOf(s.Fixed)...)
	random.Shuffle(len(s.rules), func(i, j int) { s.rules[i], s.rules[j] = s.rules[j], s.rules[i] })
	s.circuit.ToCnf(s.solver)
	for _, lit := range s.lits { // The solver knows only the variables that are in a clause.
		for s.solver.MaxVar() < lit.Var() {
			s.solver.Lit()
		}
	}
}

func (s *search) enqueue(choices []int) {
	for _, choice := range choices {
		s.open = append(s.open, attempt{choice: choice})
	}
}

// advance settles the first open choice.
func (s *search) advance(state int) int {
	a := s.open[0]
	s.open = s.open[1:]
	a.node, a.opened = -1, 0
	candidates := s.Choices[a.choice]
	metAlready := slices.ContainsFunc(candidates, func(node int) bool { return s.picked[node] })
	if a.rank < len(candidates) && !metAlready {
		a.node = candidates[a.rank]
		a.opened = len(s.Needs[a.node])
		s.picked[a.node] = true
		s.enqueue(s.Needs[a.node])
		s.solver.Assume(s.lits[a.node])
		state, _ = s.solver.Test(nil)
	}
	s.made = append(s.made, a)
	return state
}

// retreat opens the last choice again, one place further down its list.
func (s *search) retreat() int {
	a, state := s.made[len(s.made)-1], fails
	if a.node >= 0 {
		s.picked[a.node] = false
		state = s.solver.Untest()
		a.rank++
	}
	s.made = s.made[:len(s.made)-1]
	s.open = slices.Insert(s.open[:len(s.open)-a.opened], 0, a)
	return state
}

// finish keeps the picks, and what is forced without any.
func (s *search) finish() Answer {
	answer := Answer{Chosen: slices.Clone(s.picked), For: map[int]int{}}
	for _, a := range s.made {
		if a.node >= 0 {
			answer.For[a.choice] = a.node
			s.solver.Untest()
		}
	}
	for node, lit := range s.lits {
		answer.Chosen[node] = answer.Chosen[node] || s.solver.Value(lit)
	}
	return answer
}
