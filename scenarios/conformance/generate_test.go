package conformance

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

var versions = []string{"0.9.0", "1.0.0-rc.1", "1.0.0", "1.1.0", "1.2.0", "2.0.0", "2.1.0+1", "3.0.0"}

// A generator makes catalogs, and questions about them, from a seed.
type generator struct {
	*rand.Rand
	packages []string
	// needy is how likely a bundle is to have one more requirement, and careless is set where
	// catalogs may have mistakes.
	needy    float64
	careless bool
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.packages, g.needy, g.careless = []string{"a", "b", "c", "d", "e", "f"}[:2+g.IntN(5)], oneOf(g, 0.1, 0.25, 0.4), g.chance(0.25)
	return g
}

func (g *generator) chance(p float64) bool { return g.Float64() < p }
func (g *generator) slips(p float64) bool  { return g.careless && g.chance(p) }

func oneOf[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

// someOf keeps each item with a probability, and at least one.
func someOf[T any](g *generator, p float64, items []T) []T {
	sure := g.IntN(len(items))
	var kept []T
	for i, item := range items {
		if i == sure || g.chance(p) {
			kept = append(kept, item)
		}
	}
	return kept
}

func shuffled[T any](g *generator, items ...T) []T {
	items = slices.Clone(items)
	g.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func (g *generator) catalogs() []format.Catalog {
	var all []format.Catalog
	for _, name := range shuffled(g, "north", "east", "south", "west")[:1+g.IntN(4)] {
		c := format.Catalog{Name: name, Priority: oneOf(g, 0, 0, 0, 10, -10), Namespace: oneOf(g, "", "", "", namespace)}
		for _, pkg := range someOf(g, 0.75, g.packages) {
			channels := g.channels(pkg)
			for !servable(channels) && !g.slips(0.3) {
				channels = g.channels(pkg)
			}
			c.Channels = append(c.Channels, channels...)
		}
		all = append(all, c)
	}
	return all
}

func servable(channels format.Channels) bool {
	config, err := declcfg.LoadReader(bytes.NewReader(channels.FBC()))
	if err == nil {
		_, err = declcfg.ConvertToModel(*config)
	}
	return err == nil
}

func (g *generator) channels(pkg string) format.Channels {
	released, described := someOf(g, 0.5, versions), map[string]bool{}
	var channels format.Channels
	for _, name := range shuffled(g, "alpha", "fast", "stable")[:oneOf(g, 1, 1, 2, 3)] {
		c := format.Channel{Package: pkg, Name: name}
		listed := someOf(g, 0.7, released)
		if g.chance(0.1) { // The order of a channel need not be that of its versions.
			listed = shuffled(g, listed...)
		}
		for i, version := range listed {
			e := g.entry(version, listed[:i], listed)
			if !described[version] {
				e.Facts, described[version] = g.facts(pkg), true
			}
			c.Entries = append(c.Entries, e)
		}
		channels = append(channels, c)
	}
	return channels
}

func (g *generator) entry(version string, above, all []string) format.Entry {
	e := format.Entry{Version: version}
	switch last := len(above) - 1; {
	case last < 0 && g.chance(0.3):
		e.Replaces = new("0.1.0")
	case last >= 0 && g.chance(0.2):
		e.Skips = []string{above[last]}
	case last >= 0 && g.chance(0.07): // Skipped, and yet on the chain.
		e.Skips, e.Replaces = []string{oneOf(g, above...)}, &above[last]
	case len(above) > 0 && g.chance(0.07): // Off the chain.
		e.Skips, e.Replaces = slices.Clone(above), new("")
	case g.chance(0.05):
		e.Skips = []string{"0.2.0"}
	}
	if g.chance(0.25) {
		e.SkipRange = oneOf(g, "<"+version, "<="+version, ">="+oneOf(g, versions...)+" <"+version, g.versionRange())
	}
	switch {
	case g.slips(0.015):
		e.Replaces = new(oneOf(g, append([]string{""}, all...)...))
	case g.slips(0.01):
		e.Skips = append(e.Skips, oneOf(g, all...))
	case g.slips(0.005):
		e.SkipRange = "newer than 1"
	}
	return e
}

func (g *generator) versionRange() string {
	a, b := oneOf(g, versions...), oneOf(g, versions...)
	return oneOf(g, ">=0.0.0", ">=0.0.0", ">="+a, ">="+a, ">"+a, "<"+a, "<="+a, a, "!="+a, ">="+a+" <"+b, "<"+a+" || >"+b, "1.x", ">=1.1.x")
}

func apiOf(owner string) catalog.API {
	return catalog.API{Group: "example.com", Version: "v1", Kind: strings.ToUpper(owner)}
}

func (g *generator) api() catalog.API {
	return apiOf(oneOf(g, append([]string{"shared"}, g.packages...)...))
}

func property(kind, value string, args ...any) cluster.Property {
	return cluster.Property{Type: kind, Value: fmt.Appendf(nil, value, args...)}
}

func (g *generator) facts(pkg string) format.Facts {
	var f format.Facts
	if g.chance(0.8) {
		f.Provides = append(f.Provides, apiOf(pkg))
	}
	if api := g.api(); g.chance(0.15) && (!slices.Contains(f.Provides, api) || g.careless) {
		f.Provides = append(f.Provides, api)
	}
	if g.chance(0.25) {
		f.Properties = append(f.Properties, property("olm.label", `{"label":%q}`, oneOf(g, "red", "blue")))
	}
	if g.chance(0.25) {
		f.Properties = append(f.Properties, property("tier", "%d", g.IntN(3)))
	}
	if g.chance(0.03) {
		f.Properties = append(f.Properties, property("olm.deprecated", "{}"))
	}
	if g.chance(0.05) { // Neither of these has a say in stock OLM.
		f.Deprecation, f.MinKubeVersion = "Move on.", "1.99.0"
	}
	for g.chance(g.needy) {
		f.Properties = append(f.Properties, g.requirement())
	}
	return f
}

func gvk(api catalog.API) string {
	return fmt.Sprintf(`{"group":%q,"kind":%q,"version":%q}`, api.Group, api.Kind, api.Version)
}

func (g *generator) packageRange() string {
	versions := g.versionRange()
	if g.slips(0.02) {
		versions = "latest"
	}
	return fmt.Sprintf(`{"packageName":%q,"versionRange":%q}`, oneOf(g, g.packages...), versions)
}

func (g *generator) requirement() cluster.Property {
	switch n := g.IntN(10); {
	case n < 4:
		return property("olm.package.required", "%s", g.packageRange())
	case n < 7:
		return property("olm.gvk.required", "%s", gvk(g.api()))
	case n < 8:
		return property("olm.label.required", `{"label":%q}`, oneOf(g, "red", "blue"))
	}
	return property("olm.constraint", "%s", g.constraint(2))
}

func (g *generator) constraint(depth int) string {
	switch n := g.IntN(3 + min(depth, 1)*3); {
	case g.slips(0.02):
		return oneOf(g, `{}`, `{"cel":{"rule":"properties.("}}`, `{"cel":{"rule":"1 + 1"}}`, `{"none":{}}`, `{"all":{"constraints":[]}}`, `{"any":{"constraints":[]}}`, `{"not":{"constraints":[]}}`)
	case n == 0:
		return `{"gvk":` + gvk(g.api()) + `}`
	case n == 1:
		return `{"package":` + g.packageRange() + `}`
	case n == 2:
		return fmt.Sprintf(`{"failureMessage":"no","cel":{"rule":%q}}`, oneOf(g,
			fmt.Sprintf(`properties.exists(p, p.type == "tier" && p.value >= %d)`, g.IntN(3)),
			fmt.Sprintf(`properties.exists(p, p.type == "olm.package" && semver_compare(p.value.version, %q) >= 0)`, oneOf(g, versions...)),
			`properties.exists(p, p.value.label == "red")`, // This fails on the properties that have no label.
			`properties.all(p, p.type != "olm.gvk.required")`,
			`properties.filter(p, p.type == "olm.package.required").size() == 2`,
		))
	}
	parts := []string{g.constraint(depth - 1)}
	for len(parts) < 3 && g.chance(0.6) {
		parts = append(parts, g.constraint(depth-1))
	}
	return fmt.Sprintf(`{%q:{"constraints":[%s]}}`, oneOf(g, "all", "any", "not"), strings.Join(parts, ","))
}

// state returns what a namespace has installed and subscribes to.
func (g *generator) state(catalogs []format.Catalog) cluster.Profile {
	var p cluster.Profile
	for _, pkg := range shuffled(g, g.packages...)[:min(len(g.packages), oneOf(g, 1, 1, 2, 2, 3, 4))] {
		from, channel, ok := g.channelOf(catalogs, pkg)
		if !ok {
			continue
		}
		sub := cluster.Subscription{Package: pkg, Namespace: namespace, Catalog: from, Channel: oneOf(g, channel.Name, channel.Name, "")}
		if g.chance(0.12) {
			sub.StartingCSV = channel.BundleName(oneOf(g, channel.Entries...))
		}
		subscribed := g.chance(0.9)
		if subscribed {
			p.Subscriptions = append(p.Subscriptions, sub)
		}
		if subscribed && g.chance(0.5) {
			continue
		}
		if g.chance(0.3) { // It came from another channel or catalog.
			from, channel, _ = g.channelOf(catalogs, pkg)
		}
		installed := cluster.Installed{Bundle: channel.BundleName(oneOf(g, channel.Entries...)), Catalog: from}
		if gone := oneOf(g, "0.1.0", "0.2.0", "1.0.5"); g.chance(0.12) {
			installed = cluster.Installed{Bundle: pkg + ".v" + gone, Package: pkg, Version: gone}
		}
		installed.Namespace, installed.Orphan = namespace, subscribed && g.chance(0.04)
		p.Installed = append(p.Installed, installed)
	}
	if len(p.Namespaces()) == 0 {
		return g.state(catalogs)
	}
	return p
}

func (g *generator) channelOf(catalogs []format.Catalog, pkg string) (from string, channel format.Channel, ok bool) {
	for _, c := range shuffled(g, catalogs...) {
		for _, channel := range shuffled(g, c.Channels...) {
			if channel.Package == pkg {
				return c.Name, channel, true
			}
		}
	}
	return "", channel, false
}
