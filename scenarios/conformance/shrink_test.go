package conformance

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// A specimen is one question with its catalogs.
type specimen struct {
	Catalogs []format.Catalog
	State    cluster.Profile
}

// shrink takes parts away from a specimen for as long as it stays interesting.
func shrink(s specimen, interesting func(specimen) bool) specimen {
	for shrunk := true; shrunk; {
		shrunk = false
		for skip := 0; ; skip++ {
			var smaller specimen
			_ = json.Unmarshal([]byte(format.JSON(s)), &smaller) // A deep copy.
			cuts := slices.Collect(smaller.cuts())
			if skip >= len(cuts) {
				break
			}
			if cuts[skip](); format.JSON(smaller) != format.JSON(s) && smaller.whole() && interesting(smaller) {
				s, shrunk, skip = smaller, true, skip-1
			}
		}
	}
	return s
}

func dropEach[T any](list *[]T, yield func(func()) bool) {
	for i := range *list {
		yield(func() { *list = slices.Delete(*list, i, i+1) })
	}
}

// cuts yields each way to make the specimen smaller, largest first.
func (s *specimen) cuts() iter.Seq[func()] {
	return func(yield func(func()) bool) {
		dropEach(&s.State.Subscriptions, yield)
		dropEach(&s.State.Installed, yield)
		dropEach(&s.Catalogs, yield)
		for i := range s.Catalogs {
			c := &s.Catalogs[i]
			dropEach((*[]format.Channel)(&c.Channels), yield)
			yield(func() { c.Priority = 0 })
			yield(func() { c.Namespace = "" })
			for j := range c.Channels {
				dropEach(&c.Channels[j].Entries, yield)
				for k := range c.Channels[j].Entries {
					e := &c.Channels[j].Entries[k]
					yield(func() { e.Facts = format.Facts{} })
					yield(func() { e.Replaces, e.Skips = nil, nil })
					yield(func() { e.SkipRange, e.Deprecation, e.MinKubeVersion = "", "", "" })
					dropEach(&e.Provides, yield)
					dropEach(&e.Properties, yield)
				}
			}
		}
	}
}

// whole reports whether no list is left empty, and all that the state names is still there.
func (s *specimen) whole() bool {
	has := map[[2]string]bool{}
	for _, c := range s.Catalogs {
		if len(c.Channels) == 0 || slices.ContainsFunc(c.Channels, func(c format.Channel) bool { return len(c.Entries) == 0 }) {
			return false
		}
		for _, channel := range c.Channels {
			has[[2]string{c.Name, channel.Package + "/"}], has[[2]string{c.Name, channel.Package + "/" + channel.Name}] = true, true
			for _, e := range channel.Entries {
				has[[2]string{c.Name, channel.BundleName(e)}] = true
			}
		}
	}
	return len(s.Catalogs) > 0 &&
		!slices.ContainsFunc(s.State.Installed, func(i cluster.Installed) bool { return i.Catalog != "" && !has[[2]string{i.Catalog, i.Bundle}] }) &&
		!slices.ContainsFunc(s.State.Subscriptions, func(sub cluster.Subscription) bool {
			return !has[[2]string{sub.Catalog, sub.Package + "/" + sub.Channel}] || sub.StartingCSV != "" && !has[[2]string{sub.Catalog, sub.StartingCSV}]
		})
}

func (s specimen) compare(ctx context.Context) (c comparison) {
	if w, err := newWorld(ctx, s.Catalogs); err == nil && w.refusal == nil && len(s.State.Namespaces()) > 0 {
		c, _ = w.compare(s.State, fewReruns)
	}
	return c
}

// scenario returns a file with one step.
func (s specimen) scenario(step format.Step) string {
	text, err := document.YAML(format.Scenario{APIVersion: format.APIVersion, Kind: format.Kind,
		Catalogs: s.Catalogs, Cluster: format.Clusters{{Profile: s.State}}, Steps: []format.Step{step}})
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// report returns a scenario that expects OLM's answer.
func (s specimen) report(c comparison) string {
	expect := format.Expect{Satisfiable: &c.theirs.satisfiable}
	if c.theirs.satisfiable {
		expect.Path = map[string][]string{}
		for _, p := range c.ours.picks {
			expect.Path[p.pkg] = []string{}
		}
	}
	for _, p := range c.theirs.picks {
		if expect.From == nil {
			expect.From = map[string]string{}
		}
		expect.Path[p.pkg], expect.From[p.bundle] = []string{p.bundle}, p.catalog
	}
	return fmt.Sprintf("# OLM:    %s %s\n# olmsim: %s\n%s", c.theirs, c.theirs.why, c.ours, s.scenario(format.Step{Do: format.Resolve, Stock: true, Expect: &expect}))
}
