package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/olmsim/olmsim/internal/group"
)

// Schedule is the moves of one namespace, by stage.
type Schedule [][]Move

// A namespaceSearch makes the paths of a namespace's parts agree.
//
// One InstallPlan holds what OLM offers to all of them. A part that is quiet at some point of a stage
// can wait there for the others. One that never is takes part in every round, so the number of its rounds
// is the namespace's. Parts therefore bear on each other only through one number for each stage.
// Where their best paths disagree on it, both a lower and a higher limit are tried.
type namespaceSearch struct {
	*Planner
	name  string
	parts []*part
	// mayPark is set where an operator can be in the way of another.
	mayPark bool

	forbidden  map[forbiddenKey]Refusal
	schedules  map[int]Schedule
	outOfReach map[string]int
}

type forbiddenKey struct {
	stage  int
	bundle string
}

func (p *Planner) namespace(name string) *namespaceSearch {
	if p.namespaces == nil {
		p.namespaces = map[string]*namespaceSearch{}
	}
	if p.namespaces[name] == nil {
		n := &namespaceSearch{Planner: p, name: name, forbidden: map[forbiddenKey]Refusal{}, schedules: map[int]Schedule{}}
		n.mayPark = len(p.Start.Namespace(name).Subscriptions) > 1
		n.parts = n.split()
		p.namespaces[name] = n
	}
	return p.namespaces[name]
}

// forbid keeps later schedules from bundles that do harm on the whole cluster. It reports whether that is news.
func (p *Planner) forbid(namespace string, stage int, refusals []Refusal) bool {
	n := p.namespace(namespace)
	known := len(n.forbidden)
	for _, refusal := range refusals {
		if !refusal.Passable() {
			n.forbidden[forbiddenKey{stage, refusal.Bundle.Name}] = refusal
		}
	}
	if len(n.forbidden) == known {
		return false
	}
	n.parts = n.split()
	clear(n.schedules)
	return true
}

// Schedule returns the best moves that take a namespace to a stage, or nil if there are none.
func (p *Planner) Schedule(namespace string, target int) Schedule {
	for _, stage := range p.OutOfReach(namespace) {
		if stage <= target {
			return nil
		}
	}
	n := p.namespace(namespace)
	schedule, known := n.schedules[target]
	if !known {
		schedule = n.search(target)
		n.schedules[target] = schedule
	}
	return schedule
}

// BlockedAlone returns the packages of those parts of a namespace that do not get to a stage even by themselves.
func (p *Planner) BlockedAlone(namespace string, target int) []string {
	var packages []string
	for _, each := range p.namespace(namespace).parts {
		if each.shortest(target, unlimited(target)) == nil {
			packages = append(packages, group.Map(each.start.state.Namespace(namespace).Bundles(), PackageOf)...)
		}
	}
	return packages
}

// A roundLimit is how many rounds a namespace may take in one stage.
type roundLimit struct{ least, most int }

var noLimit = roundLimit{0, math.MaxInt}

func unlimited(target int) []roundLimit { return slices.Repeat([]roundLimit{noLimit}, target+1) }

// A path is the legs of one part, by stage.
type path struct {
	legs []leg
	cost cost
}

// A leg is what a part does in one stage.
type leg struct {
	moves  []Move
	rounds int
	// rests has the number of moves before each point at which the part is quiet.
	rests []int
}

func (p *part) pathTo(end *node) *path {
	var nodes []*node
	for n := end; n != nil; n = n.parent {
		nodes = append(nodes, n)
	}
	found := &path{legs: make([]leg, end.at.stage+1), cost: end.cost}
	for _, n := range slices.Backward(nodes) {
		l := &found.legs[n.at.stage]
		if n.move.Round || len(n.move.Edits) > 0 {
			l.moves = append(l.moves, n.move)
		}
		if l.rounds = n.rounds; p.offerAt(n.at).quiet() {
			l.rests = append(l.rests, len(l.moves))
		}
	}
	return found
}

func (l leg) within(limit roundLimit) bool {
	return l.rounds <= limit.most && (len(l.rests) > 0 || l.rounds >= limit.least)
}

// An attempt is the best path of each part within some limits.
type attempt struct {
	limits []roundLimit
	paths  []*path
}

// attemptBudget ends a search in which the parts keep disagreeing.
const attemptBudget = 500

func (n *namespaceSearch) search(target int) Schedule {
	var attempts queue[attempt]
	n.complete(&attempts, attempt{unlimited(target), make([]*path, len(n.parts))})
	for range attemptBudget {
		if attempts.empty() {
			return nil
		}
		a := attempts.take()
		stage, fixed, disagree := a.disagreement()
		if !disagree || !n.Start.OLM.ResolvesTogether() {
			return n.merge(a)
		}
		for _, limit := range []roundLimit{{fixed + 1, a.limits[stage].most}, {a.limits[stage].least, fixed}} {
			next := attempt{slices.Clone(a.limits), slices.Clone(a.paths)}
			next.limits[stage] = limit
			for i, each := range next.paths {
				if !each.legs[stage].within(limit) {
					next.paths[i] = nil
				}
			}
			n.complete(&attempts, next)
		}
	}
	n.Incomplete = true
	return nil
}

// complete finds the paths that an attempt lacks, and queues it if they all exist.
func (n *namespaceSearch) complete(attempts *queue[attempt], a attempt) {
	var total cost
	for i, each := range n.parts {
		if a.paths[i] == nil {
			end := each.shortest(len(a.limits)-1, a.limits)
			if end == nil {
				return
			}
			a.paths[i] = each.pathTo(end)
		}
		total = total.plus(a.paths[i].cost)
	}
	attempts.add(a, total)
}

// disagreement returns the first stage in which a part that cannot wait takes fewer rounds than another, and how many.
func (a attempt) disagreement() (stage, fixed int, found bool) {
	for stage := range a.limits {
		fixed, most := math.MaxInt, 0
		for _, each := range a.paths {
			l := each.legs[stage]
			if most = max(most, l.rounds); len(l.rests) == 0 {
				fixed = min(fixed, l.rounds)
			}
		}
		if fixed < most {
			return stage, fixed, true
		}
	}
	return 0, 0, false
}

func (n *namespaceSearch) merge(a attempt) Schedule {
	schedule := make(Schedule, len(a.limits))
	for stage := range schedule {
		var t timetable
		legs := group.Map(a.paths, func(each *path) leg { return each.legs[stage] })
		if !n.Start.OLM.ResolvesTogether() {
			for _, l := range legs {
				t.place(l.moves, 0)
			}
		} else {
			t.placeTogether(legs)
		}
		schedule[stage] = t.moves()
	}
	return schedule
}

// A timetable gives each move the number of rounds that come before it.
type timetable []timedMove

type timedMove struct {
	Move
	time int
}

// place adds moves that follow each other from a time on, and returns when they end.
func (t *timetable) place(moves []Move, time int) int {
	for _, m := range moves {
		*t = append(*t, timedMove{m, time})
		time += int(oneIf(m.Round))
	}
	return time
}

func countRounds(moves []Move) int {
	return len(group.Filter(moves, func(m Move) bool { return m.Round }))
}

// placeTogether places the legs of parts that share InstallPlans.
//
// What comes before a part's first rest happens at once. What comes after its last leaves a round on
// offer, so it must end with the namespace's last round. In between, the parts go one after the
// other if none of them fixes the number of rounds. OLM then needs no holding back.
func (t *timetable) placeTogether(legs []leg) {
	oneByOne := !slices.ContainsFunc(legs, func(l leg) bool { return len(l.rests) == 0 })
	now, end := 0, 0
	rested := make([]int, len(legs))
	for i, l := range legs {
		first := l.moves
		if len(l.rests) > 0 {
			first = l.moves[:l.rests[0]]
		}
		rested[i] = t.place(first, 0)
		now, end = max(now, rested[i]), max(end, l.rounds)
	}
	var lasts [][]Move
	for i, l := range legs {
		if len(l.rests) == 0 {
			continue
		}
		if !oneByOne {
			now = rested[i]
		}
		lastRest := l.rests[len(l.rests)-1]
		now = t.place(l.moves[l.rests[0]:lastRest], now)
		lasts = append(lasts, l.moves[lastRest:])
	}
	if oneByOne {
		for _, last := range lasts {
			end = max(end, now+countRounds(last))
		}
	}
	for _, last := range lasts {
		t.place(last, end-countRounds(last))
	}
}

// moves joins what happens at one time into one move.
func (t timetable) moves() []Move {
	slices.SortStableFunc(t, func(a, b timedMove) int { return cmp.Compare(a.time, b.time) })
	return group.Map(group.By(t, func(m timedMove) int { return m.time }), func(together []timedMove) Move {
		var joined Move
		for _, m := range together {
			joined.Edits = append(joined.Edits, m.Edits...)
			joined.Packages = append(joined.Packages, m.Packages...)
			joined.Round = joined.Round || m.Round
		}
		return joined
	})
}
