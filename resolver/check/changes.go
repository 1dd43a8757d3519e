package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/wording/explain"
)

// A change is a sentence about what a target adds to its base, or where that takes users.
type change struct {
	target   *target
	sentence string
}

// changeLines gives each sentence once, after the cluster versions for which it holds unless those are all.
func (d *driver) changeLines(changes []change) []string {
	lines := d.versionLines()
	for _, alike := range group.By(changes, func(c change) string { return c.sentence }) {
		line := alike[0].sentence
		targets := group.Distinct(group.Map(alike, func(c change) *target { return c.target }))
		if minors := d.minors(targets); len(targets) < len(d.series) && minors != "" {
			line = minors + ": " + line
		}
		lines = append(lines, line)
	}
	return lines
}

func (t *target) changes(name string) []change {
	var sentences []string
	for _, pkg := range listings(t.Catalogs, name) {
		was, isNewStream := t.base.counterpart(pkg, t)
		switch {
		case isNewStream || was == nil && t.base.hasLike(pkg):
			sentences = append(sentences, fmt.Sprintf("New catalog %s, with %s of %s.", pkg.catalog.Name, phrase.Count(len(pkg.Bundles), "bundle"), pkg.Name))
		case was == nil:
			sentences = append(sentences, fmt.Sprintf("New package %s, with %s.", pkg.Name, phrase.Count(len(pkg.Bundles), "bundle")))
		case !was.Unreadable() && !pkg.Broken():
			sentences = append(sentences, t.packageChanges(was, pkg.Package)...)
		}
	}
	return group.Map(sentences, func(sentence string) change { return change{t, sentence} })
}

func (t *target) names(bundles []*catalog.Bundle) string {
	return explain.Names(slices.Concat(t.Catalogs, t.Base), bundles, phrase.And)
}

func (t *target) packageChanges(was, pkg *catalog.Package) []string {
	var lines []string
	known := bundlesByName(was)
	added := slices.DeleteFunc(slices.Clone(pkg.Bundles), func(b *catalog.Bundle) bool { return known[b.Name] != nil })
	if len(added) > 0 {
		lines = append(lines, fmt.Sprintf("New %s %s.", phrase.Agree(len(added), "bundle", "bundles"), t.names(added)))
	}
	if was.DefaultChannel != pkg.DefaultChannel {
		lines = append(lines, fmt.Sprintf("The default channel of %s is now %s, not %s.", pkg.Name, pkg.DefaultChannel, was.DefaultChannel))
	}
	for _, now := range t.orders(pkg) {
		channel := pkg.Name + "/" + now.Channel.Name
		if old := was.Channel(now.Channel.Name); old == nil {
			lines = append(lines, fmt.Sprintf("New channel %s, whose head is %s.", channel, headVersion(now)))
		} else if before := t.base.order(was, old); before.Head() != nil {
			lines = append(lines, t.channelChanges(channel, before, now)...)
		}
	}
	return append(lines, deprecationChanges(was, pkg)...)
}

func headVersion(order *index.Order) string { return order.Head().Bundle.VersionString() }

func (t *target) channelChanges(channel string, before, now *index.Order) []string {
	var lines []string
	if before.Head().Name != now.Head().Name {
		lines = append(lines, fmt.Sprintf("New subscribers to %s get %s, not %s.", channel, headVersion(now), headVersion(before)))
	}
	var rerouted []*catalog.Bundle
	for _, e := range before.Channel.Entries {
		went, goes := before.Next(e.Bundle), now.Next(e.Bundle)
		if goes != nil && (went == nil || went.Name != goes.Name) {
			rerouted = append(rerouted, e.Bundle)
		}
	}
	for _, alike := range group.By(rerouted, now.Next) {
		next := now.Next(alike[0])
		line := fmt.Sprintf("In %s, users of %s now go to %s", channel, t.names(alike), next.Bundle.VersionString())
		if next != now.Head() && now.ReachesHead(alike[0]) {
			line += ", and on to " + headVersion(now)
		}
		lines = append(lines, line+".")
	}
	return lines
}

func bundlesByName(pkg *catalog.Package) map[string]*catalog.Bundle {
	byName := make(map[string]*catalog.Bundle, len(pkg.Bundles))
	for _, b := range pkg.Bundles {
		byName[b.Name] = b
	}
	return byName
}
