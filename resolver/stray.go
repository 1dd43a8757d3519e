package resolver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
	"github.com/olmsim/olmsim/resolver/internal/replay"
)

const (
	// replays is how many of OLM's random orders are tried.
	replays = 24
	// mostReplayed is the number of nodes past which OLM's search is not retraced.
	mostReplayed = 1000
)

// answer returns the best solution, unless OLM's search strays from it whatever order it takes.
// Only stock OLM's answer can leave a choice unmet, and only if every order does.
func (p *problem) answer() *solution {
	best := p.solve(p.demands)
	if best == nil || !best.backtracked {
		return best
	}
	var first *solution
	for s := range p.replays {
		if slices.Equal(s.sortedNodes(), best.sortedNodes()) {
			return best
		}
		if whole := len(s.unmet) == 0; first == nil && (whole || p.Stock) || whole && len(first.unmet) > 0 {
			first = s
		}
	}
	return cmp.Or(first, best)
}

func (s *solution) sortedNodes() []*node {
	return slices.SortedFunc(slices.Values(s.nodes), func(a, b *node) int { return a.index - b.index })
}

// replays yields the solutions that OLM's own search comes to, in several orders.
func (p *problem) replays(yield func(*solution) bool) {
	if len(p.nodes) > mostReplayed {
		return
	}
	flat, choices := p.flatten()
	for seed := range uint64(replays) {
		answer, ok := replay.Run(flat, seed)
		if !ok || !yield(p.retell(answer, choices)) {
			return
		}
	}
}

func indexes(nodes []*node) []int { return group.Map(nodes, func(n *node) int { return n.index }) }

func (p *problem) flatten() (*replay.Problem, map[*choice]int) {
	flat, choices := &replay.Problem{Needs: make([][]int, len(p.nodes))}, map[*choice]int{}
	number := func(c *choice) int {
		choices[c], flat.Choices = len(flat.Choices), append(flat.Choices, indexes(p.options(c)))
		return choices[c]
	}
	for _, c := range p.demands {
		if c.subscription != nil {
			flat.Demands = append(flat.Demands, number(c))
		} else {
			flat.Fixed = append(flat.Fixed, c.nodes[0].index)
		}
	}
	for i, n := range p.nodes {
		flat.Needs[i] = group.Map(n.needs, number)
		for _, c := range n.needs { // OLM is told of these twice, and starts afresh the second time.
			if kind := c.requirement.Kind; kind == catalog.RequiresAPI || kind == catalog.RequiresPackage {
				flat.Needs[i] = append(flat.Needs[i], choices[c])
			}
		}
		if p.barred(n) {
			flat.Barred = append(flat.Barred, i)
		}
	}
	order, claimants := p.claimants()
	for _, c := range order {
		if nodes := claimants[c]; len(nodes) > 1 {
			flat.Exclusive = append(flat.Exclusive, indexes(slices.SortedStableFunc(slices.Values(nodes), compareIdentifiers)))
		}
	}
	return flat, choices
}

// compareIdentifiers orders nodes as OLM's names for them do.
func compareIdentifiers(a, b *node) int {
	name := func(n *node) string {
		if n.installed() {
			return "@existing/" + n.bundle.Name
		}
		return n.source.Name + "/" + n.channel.Name + "/" + n.bundle.Name
	}
	return cmp.Compare(name(a), name(b))
}

// retell gives each chosen node the choice that it meets.
func (p *problem) retell(answer replay.Answer, choices map[*choice]int) *solution {
	s := newSolution()
	s.backtracked, s.strayed = true, true
	for queue := slices.Clone(p.demands); len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		i := slices.IndexFunc(c.nodes, func(n *node) bool { return answer.Chosen[n.index] })
		if i < 0 {
			s.unmet = append(s.unmet, c)
			continue
		}
		n := c.nodes[i]
		if number, known := choices[c]; known {
			if picked, ok := answer.For[number]; ok {
				n = p.nodes[picked]
			}
		}
		if s.has(n) {
			s.decisions = append(s.decisions, decision{c, n, true})
		} else {
			s.pick(c, n)
			queue = append(queue, n.needs...)
		}
	}
	return s
}

// lapse says what OLM's search has left unmet, or nothing.
func (s *solution) lapse() string {
	if len(s.unmet) == 0 {
		return ""
	}
	missed := group.Map(s.unmet, func(c *choice) string {
		if c.subscription != nil {
			return "the subscription to " + c.subscription.String()
		}
		return fmt.Sprintf("the need of %s for %s", explain.Name(c.owner.bundle), c.requirement)
	})
	return fmt.Sprintf("overlooks %s in this step, by a fault in its search", phrase.And(missed))
}
