package story

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// The packages of every generated story: the operator that it is about, what that may depend on, and a bystander.
const (
	app   = "app"
	lib   = "lib"
	other = "other"
)

// The channels of app. The other packages have only the first.
const (
	stable = "stable"
	fast   = "fast"
)

// generator writes one story. It does not know what OLM will make of the actions.
type generator struct {
	random *rand.Rand
	story  Story
	// home is where most of the story happens. second and watched are the other namespaces.
	home, second, watched In
	group                 SetGroup
	catalog               Catalog
	// manual is set once a Subscription in home needs approval.
	manual bool
	// channel is the one that app is subscribed to.
	channel string
	// over is set once OLM has stopped resolving for good, so that more episodes would show nothing.
	over bool
	// served is the newest version of app's API that the cluster of an incident is sure to serve.
	served API
}

// Generate returns the story of a seed: an operator is installed, and then up to four things happen.
// From FirstIncident on, it returns an incident.
func Generate(seed int) Story {
	name := fmt.Sprintf("s%03d", seed)
	g := &generator{
		random:  rand.New(rand.NewPCG(uint64(seed), 0)),
		story:   Story{Name: name, Namespaces: []string{name + "-a"}},
		home:    In(name + "-a"),
		second:  In(name + "-b"),
		watched: In(name + "-w"),
		channel: stable,
	}
	if seed >= FirstIncident {
		g.incident()
		return g.story
	}
	g.begin()
	remaining := slices.Clone(episodes)
	for range 2 + g.random.IntN(3) {
		i := g.choose(remaining)
		remaining[i].write(g)
		if g.over {
			break
		}
		if remaining[i].once {
			remaining = slices.Delete(remaining, i, i+1)
		}
	}
	return g.story
}

// choose returns the index of an episode, by weight.
func (g *generator) choose(episodes []episode) int {
	var lots []int
	for i, e := range episodes {
		lots = append(lots, slices.Repeat([]int{i}, e.weight)...)
	}
	return oneOf(g, lots...)
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func (g *generator) do(actions ...Action) { g.story.Actions = append(g.story.Actions, actions...) }

// use returns the name of a namespace, which the story has from then on.
func (g *generator) use(namespace In) string {
	if !slices.Contains(g.story.Namespaces, namespace.Where()) {
		g.story.Namespaces = append(g.story.Namespaces, namespace.Where())
	}
	return namespace.Where()
}

// begin writes the first catalog and the OperatorGroup, and subscribes to app.
func (g *generator) begin() {
	g.group = SetGroup{In: g.home, Name: "group", UnsafeFailForward: g.chance(15)}
	switch lot := g.random.IntN(10); {
	case lot < 5:
		g.group.Targets = []string{g.use(g.home)}
	case lot < 6:
		g.group.Targets = []string{g.use(g.watched)}
	case lot < 8:
		g.group.Targets = []string{g.use(g.home), g.use(g.second)}
	}
	g.catalog = g.firstReleases()
	subscribe := Subscribe{In: g.home, Name: app, Package: app, Channel: stable, Manual: g.chance(40)}
	if g.chance(25) {
		g.add(g.successor(app))
		if g.chance(70) {
			subscribe.StartingCSV = CSVName(app, "1.0.0")
		}
	}
	g.manual = subscribe.Manual
	if g.chance(6) {
		g.do(g.publish(), subscribe, g.group)
	} else {
		g.do(g.group, g.publish(), subscribe)
	}
	g.approve(90)
}

func (g *generator) publish() Publish { return Publish{g.home, slices.Clone(g.catalog)} }

// approve approves the plan that may be waiting, in that many stories of a hundred.
func (g *generator) approve(percent int) {
	if g.manual && g.chance(percent) {
		g.do(Approve{g.home})
	}
}
