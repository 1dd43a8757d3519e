package wording

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording/explain"
)

// Failure gives a headline, and then a chain of sentences from what was asked for to the contradiction.
func Failure(f solve.Failure) []string {
	where := phrase.If(len(f.Unfit()) > 0, " on "+f.Request.Cluster.String())
	if f.Request.OLM.UsesExtensions() {
		return failureV1(f, where)
	}
	lines := []string{headline(f, where)}
	if f.Conflict != nil {
		lines = append(lines, explain.Sentences(f.Conflict)...)
	} else {
		lines = append(lines, faults(f.Faults)...)
	}
	if len(f.Bystanders) > 0 {
		blocked := phrase.And(phrase.Few(slices.Compact(packagesOf(f.Bystanders)), 6))
		lines = append(lines, fmt.Sprintf("%s blocks %s too: OLM resolves a namespace as a whole.", blocker(f), blocked))
	}
	return lines
}

func packagesOf(subscriptions []solve.Subscription) []string {
	return group.Map(subscriptions, func(s solve.Subscription) string { return s.Package })
}

func faults(all []catalog.Fault) []string {
	const most = 5
	lines := group.Distinct(group.Map(all, catalog.Fault.Error))
	if len(lines) > most {
		lines = append(lines[:most-1], fmt.Sprintf("and %d more faults", len(lines)-most+1))
	}
	return append([]string{"The catalog is faulty:"}, lines...)
}

func headline(f solve.Failure, where string) string {
	subs := f.Subscriptions
	csvs := phrase.And(group.Map(f.Orphans, func(b *catalog.Bundle) string { return b.Name }))
	if len(subs) == 0 {
		return fmt.Sprintf("Nothing can be installed or upgraded%s because of %s.", where, csvs)
	}
	names := packagesOf(subs)
	if len(group.Distinct(names)) < len(names) {
		names = group.Map(subs, func(s solve.Subscription) string { return s.Catalog + ":" + s.String() })
	}

	failure := phrase.And(names) + " cannot be installed" + phrase.Agree(len(names), "", " together")
	if slices.ContainsFunc(subs, func(s solve.Subscription) bool { return s.Installed != nil }) {
		failure = phrase.And(names) + phrase.Agree(len(names), " can be neither kept nor upgraded", " cannot be in one namespace")
	}
	switch {
	case len(subs) == 1 && len(f.Orphans) == 1 && f.Orphans[0].Package == subs[0].Package:
		return fmt.Sprintf("%s: the CSV %s exists and is not referenced by a subscription.", failure, csvs)
	case len(f.Orphans) > 0:
		return fmt.Sprintf("%s%s beside %s.", failure, where, csvs)
	}
	return failure + where + "."
}

func blocker(f solve.Failure) string {
	switch {
	case len(f.Subscriptions)+len(f.Orphans) > 1:
		return "This conflict"
	case len(f.Subscriptions) == 1:
		return "The subscription to " + f.Subscriptions[0].Package
	}
	return "The CSV " + f.Orphans[0].Name
}

func failureV1(f solve.Failure, where string) []string {
	verb := "installed"
	var failing, lines []string
	for _, selection := range f.Extensions {
		failing = append(failing, selection.Extension.Package)
		if selection.Extension.Installed != nil {
			verb = "kept or upgraded"
		}
		lines = append(lines, selectionFailure(f, selection)...)
	}
	if len(failing) < len(f.Request.Extensions) {
		lines = append(lines, "The other extensions are not affected: each one stands alone.")
	}
	return append([]string{fmt.Sprintf("%s cannot be %s by OLM v1%s.", phrase.And(failing), verb, where)}, lines...)
}

func selectionFailure(f solve.Failure, s solve.Selection) []string {
	switch {
	case len(s.Faults) > 0:
		return faults(s.Faults)
	case len(s.Candidates) == 0:
		return []string{fmt.Sprintf("No catalog that the extension selects has %s.", s.Extension.Package)}
	case len(s.Best) > 1:
		offers := group.Map(s.Best, func(c solve.Candidate) string { return c.Catalog.Name + " offers " + explain.Name(c.Bundle) })
		return []string{fmt.Sprintf("Catalog %s, at the same priority (%d); OLM v1 does not choose between catalogs that tie.",
			phrase.And(offers), s.Best[0].Catalog.Priority)}
	case len(s.Best) == 1:
		b := s.Best[0].Bundle
		return []string{fmt.Sprintf("The best match, %s, needs %s; OLM v1 refuses a bundle with dependencies, and tries no other.",
			explain.Name(b), solve.RefusedRequirements(b)[0])}
	}
	return allFiltered(f, s)
}

// allFiltered blames the last filter that any candidate has reached.
func allFiltered(f solve.Failure, s solve.Selection) []string {
	e, furthest := s.Extension, s.Furthest()
	last := furthest[0].Stopped
	bundles := group.Map(furthest, func(c solve.Candidate) *catalog.Bundle { return c.Bundle })
	names := explain.Names(f.Catalogs, bundles, phrase.And)
	asked := e.String() + phrase.If(e.Version != "" && last > solve.InRange, fmt.Sprintf(" in the range %q", e.Version))

	switch last {
	case solve.InChannel:
		return []string{fmt.Sprintf("%s has no channel %s in the catalogs that the extension selects.", e.Package, phrase.Or(e.Channels))}
	case solve.InRange:
		lines := []string{fmt.Sprintf("%s has %s, and the range %q holds none of that.", asked, names, e.Version)}
		if slices.ContainsFunc(bundles, func(b *catalog.Bundle) bool { return len(b.Version.Pre) > 0 }) {
			lines = append(lines, "A pre-release matches only a range that names one.")
		}
		return lines
	case solve.Successor:
		return []string{
			fmt.Sprintf("%s has %s, with no upgrade edge from the installed %s.", asked, names, explain.Name(e.Installed)),
			"OLM v1 keeps an installed version only while the request still matches it.",
		}
	}
	conflict := &solve.Conflict{Catalogs: f.Catalogs, Bars: s.Unfit(f.Request.Cluster)}
	for _, bar := range conflict.Bars {
		conflict.Supposed = append(conflict.Supposed, bar.Offer)
	}
	first := fmt.Sprintf("The extension for %s can take %s.", asked, explain.Names(f.Catalogs, bundles, phrase.Or))
	return append([]string{first}, explain.Sentences(conflict)...)
}
