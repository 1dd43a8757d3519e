package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// head returns what a member's channel ends in. With no channel named, OLM v0 starts with the
// default one, and v1 takes the highest version of all.
func (u *unit) head(stage int, m member) *catalog.Bundle {
	var head *catalog.Bundle
	for _, c := range u.channelsOf(stage, m) {
		targets := u.targets(c)
		switch {
		case len(targets) == 0:
		case head == nil, u.v1 && catalog.CompareBundles(targets[0].Bundle, head) > 0,
			!u.v1 && m.installed != nil && targets[0].Name == m.installed.Name && catalog.CompareBundles(m.installed, head) > 0:
			head = targets[0].Bundle
		}
	}
	return head
}

// stop says why a member is not at its head, or is "".
func (u *unit) stop(n *node, m member) string {
	o, head := u.offer(n.state), u.head(n.stage, m)
	next := o.change(m.pkg)
	switch own := slices.IndexFunc(o.refusals, func(r refusal) bool { return r.Bundle.Package == m.pkg }); {
	case n.stuck:
		return "OLM is stuck here"
	case head == nil:
		return u.absence(n.stage, m)
	case next == nil && m.installed != nil && m.installed.Name == head.Name:
		return ""
	case !o.Satisfiable && !u.v1:
		return "the namespace does not resolve"
	case own >= 0:
		return fmt.Sprintf("next is %s, which %s", next.Bundle.VersionString(), o.refusals[own].predicate())
	case next != nil && len(o.refusals) > 0:
		return fmt.Sprintf("%s comes in one InstallPlan with %s, which %s", next.Bundle.VersionString(), o.refusals[0].Bundle.Name, o.refusals[0].predicate())
	case next != nil:
		return fmt.Sprintf("next is %s, in a loop", next.Bundle.VersionString())
	case m.installed == nil:
		return "it cannot be installed"
	case !slices.ContainsFunc(u.channelsOf(n.stage, m), func(c *catalog.Channel) bool { return u.leadsOn(c, m.installed) }):
		return fmt.Sprintf("no edge leads out of %s in %s", m.installed.VersionString(), cmp.Or(m.channel, "any channel"))
	case u.v1 && u.extension(m).Version != "":
		return fmt.Sprintf("its version range is %q", u.extension(m).Version)
	case !o.Satisfiable:
		return "the extension does not resolve"
	}
	if over := o.Pick(m.pkg).PassedOver; over != nil {
		if answer, err := u.resolvers[n.stage].Why(u.request(n.state), m.catalog, over.Name); err == nil && len(answer.Lines) > 1 {
			return fmt.Sprintf("OLM passes over %s. %s", over.VersionString(), strings.TrimSuffix(strings.Join(answer.Lines[1:], " "), "."))
		}
	}
	return "OLM prefers it to every release with an edge from it"
}

// absence says what a stage's catalogs lack for a member.
func (u *unit) absence(stage int, m member) string {
	listings := u.listings(stage, m)
	switch {
	case len(listings) == 0:
		return "the catalog has no package " + m.pkg
	case listings[0].Broken():
		return "the package " + m.pkg + " is broken in the catalog: " + listings[0].Faults[0].Error()
	}
	channels := group.Map(listings[0].Channels, func(c *catalog.Channel) string { return c.Name })
	return fmt.Sprintf("%s has no channel %s, only %s", m.pkg, m.channel, phrase.And(phrase.Few(channels, 6)))
}

// warnOfCatalogs tells what an operator loses as the cluster moves on to other catalogs.
func (u *unit) warnOfCatalogs(p *Plan, before, after *node) {
	where := "In the catalog for " + u.clusters[after.stage].Minor()
	for _, m := range after.members {
		channels, was := u.channelsOf(after.stage, m), u.channelsOf(before.stage, m)
		switch {
		case slices.Equal(channels, was) || m.installed == nil:
		case len(channels) == 0 && len(u.listings(after.stage, m)) == 0:
			u.warn(p, "%s, the package %s is missing: %s keeps running, and gets no upgrades", where, m.pkg, m.installed.Name)
		case len(channels) == 0:
			u.warn(p, "%s, %s", where, u.absence(after.stage, m))
		case u.head(after.stage, m) != nil && u.head(after.stage, m).Name != m.installed.Name &&
			!slices.ContainsFunc(channels, func(c *catalog.Channel) bool { return u.leadsOn(c, m.installed) }):
			u.warn(p, "%s, no edge leads out of %s in %s, whose head is %s: it gets no upgrades there",
				where, m.installed.Name, cmp.Or(m.channel, "any channel"), u.head(after.stage, m).VersionString())
		}
	}
}
