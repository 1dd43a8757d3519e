package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

type pick struct{ bundle, pkg, catalog, channel string }

// An answer is what one resolution newly installs.
type answer struct {
	satisfiable bool
	picks       []pick
	why         string
}

// add leaves out the channel of a subscription that names none. OLM takes any that has the bundle,
// at random, and keeps no record of it.
func (a *answer) add(p pick, state cluster.Profile) {
	if slices.ContainsFunc(state.Subscriptions, func(s cluster.Subscription) bool { return s.Package == p.pkg && s.Channel == "" }) {
		p.channel = "*"
	}
	a.picks = append(a.picks, p)
}

func (a answer) String() string {
	if !a.satisfiable {
		return "no solution"
	}
	var picks []string
	for _, p := range a.picks {
		picks = append(picks, p.catalog+"/"+p.channel+"/"+p.bundle)
	}
	slices.Sort(picks)
	return "[" + strings.Join(picks, " ") + "]"
}

// A world is some catalogs, as both sides have them. Theirs is nil if operator-registry refuses one.
type world struct {
	loaded  []*catalog.Catalog
	theirs  *realOLM
	refusal error
}

func newWorld(ctx context.Context, catalogs []format.Catalog) (*world, error) {
	var w world
	for _, c := range catalogs {
		loaded, err := load.Options{}.Reader(ctx, c.Name, bytes.NewReader(c.Channels.FBC()))
		if err != nil {
			return nil, err
		}
		loaded.Name, loaded.Priority, loaded.Namespace = c.Name, c.Priority, c.Namespace
		w.loaded = append(w.loaded, loaded)
	}
	if w.theirs, w.refusal = startOLM(ctx, catalogs); w.refusal != nil && !errors.Is(w.refusal, errRefused) {
		return nil, w.refusal
	}
	return &w, nil
}

// misjudged says how we differ from operator-registry on whether the catalogs can be served.
func (w *world) misjudged() string {
	for _, c := range w.loaded {
		for _, pkg := range c.Packages {
			if pkg.Broken() && w.refusal == nil {
				return fmt.Sprintf("operator-registry serves a catalog that we take for broken: %v", pkg.Faults)
			}
		}
	}
	if w.refusal == nil {
		return ""
	}
	rules, _ := check.Select([]string{"invalid-catalog", "channel-heads", "channel-cycle", "invalid-range", "stranded"}, nil, nil)
	broken := slices.ContainsFunc(w.loaded, func(c *catalog.Catalog) bool { return slices.ContainsFunc(c.Packages, (*catalog.Package).Broken) })
	if !broken || !must(check.Run(context.Background(), check.Input{Targets: []check.Target{{Catalogs: w.loaded}}, Rules: rules})).Fails(finding.Error) {
		return fmt.Sprintf("check passes, and %v", w.refusal)
	}
	return ""
}

// A verdict is how our answer to one question stands to OLM's.
type verdict string

const (
	same       verdict = "the same answer"
	oneOfMany  verdict = "one of OLM's several answers"
	noneOfMany verdict = "none of OLM's several answers"
	different  verdict = "a different answer"
)

// How often OLM is asked again before its answer counts as fixed: to judge, and while shrinking.
const (
	manyReruns = 300
	fewReruns  = 15
)

type comparison struct {
	verdict      verdict
	ours, theirs answer
	// flagged is whether we say that OLM's answer can vary.
	flagged bool
}

func (w *world) compare(state cluster.Profile, reruns int) (comparison, error) {
	resolution, err := resolver.Resolve(context.Background(), resolver.Input{Catalogs: w.loaded, Profile: &state, Stock: true})
	if err != nil {
		return comparison{}, err
	}
	step := resolution.Namespaces[0]
	c := comparison{verdict: same, ours: answer{satisfiable: step.Satisfiable}, theirs: w.theirs.resolve(state)}
	for _, p := range step.Changes() {
		c.ours.add(pick{p.Bundle.Name, p.Bundle.Package, p.Catalog, p.Channel}, state)
	}
	if c.ours.String() == c.theirs.String() {
		return c, nil
	}
	c.verdict, c.flagged = different, step.Varies
	for range reruns {
		switch again := w.theirs.resolve(state).String(); again {
		case c.ours.String():
			c.verdict = oneOfMany
			return c, nil
		case c.theirs.String():
		default:
			c.verdict = noneOfMany
		}
	}
	return c, nil
}
