package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/finding"
)

var replacesUnknown = &Rule{
	ID:       "replaces-unknown",
	Severity: finding.Error,
	Doc: "A CSV in a package directory whose replaces names no bundle, and so cuts off older ones. " +
		"In a catalog or a template the same mistake gives a channel two heads.",
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			for _, order := range p.orders(pkg.Package) {
				p.checkEndOfChain(pkg.Package, order)
			}
		}
	},
}

func (p *pass) checkEndOfChain(pkg *catalog.Package, order *index.Order) {
	last := order.Oldest()
	isReplaced := func(b *catalog.Bundle) bool { return b.Name == last.Replaces }
	if last.Replaces == "" || slices.ContainsFunc(slices.Concat(pkg.Bundles, pkg.Filtered), isReplaced) {
		return
	}
	// With nothing older left out, the chain has only been pruned.
	cutOff := slices.DeleteFunc(slices.Clone(order.Channel.LeftOut), func(b *catalog.Bundle) bool {
		return catalog.CompareBundles(b, last.Bundle) > 0 || order.ReachesHead(b)
	})
	if len(cutOff) == 0 {
		return
	}
	meant := slices.MaxFunc(cutOff, catalog.CompareBundles)
	at := catalog.Position{File: last.Position.File, Line: last.Lines.Replaces}
	for _, b := range cutOff {
		p.report(observation{channel: order.Channel.Name, bundle: b, position: at, cause: last.Name + " " + last.Replaces, message: func(all summary) string {
			return fmt.Sprintf("%s replaces %s, which the package does not have. Users of %s never reach the head of %s. If %s was meant, write that.",
				last.Name, last.Replaces, all.bundles(), all.channels(), meant.Name)
		}})
	}
}
