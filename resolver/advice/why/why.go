// Package why answers why one resolution does or does not pick a bundle, as a list of typed facts.
//
// Nothing in it is promised.
package why

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Answer is what becomes of a bundle, and why.
type Answer struct {
	// Subject is the bundle. It has no Catalog if it is only known as installed.
	Subject index.Offer
	// Pick is what the step has of its package, or nil.
	Pick   *solve.Pick
	Chosen bool
	// Involved is set where the namespace has, asks for or gets some bundle of that package.
	Involved bool
	// Facts has the deciding one first.
	Facts []Fact
}

// Find returns the bundle with the given name. With no catalog name, it is taken from whichever
// catalog bears most on the survey's round.
func Find(v *problem.Survey, catalogName, name string) (subject index.Offer, found bool) {
	req := v.Round.Request
	bestRank := -1
	for _, c := range v.SearchOrder(nil, "") {
		for _, pkg := range c.Packages {
			b := pkg.Bundle(name)
			if b == nil || catalogName != "" && catalogName != c.Name {
				continue
			}
			rank := 0
			if v.Round.Has(solve.Pick{Bundle: b, Catalog: c.Name}) {
				rank += 2
			}
			if sub := req.Subscription(b.Package); sub != nil && sub.Catalog == c.Name {
				rank++
			}
			if rank > bestRank {
				subject, bestRank = index.Offer{Bundle: b, Catalog: c, Package: pkg}, rank
			}
		}
	}
	if bestRank >= 0 {
		return subject, true
	}
	installed := v.Namespace.Bundles()
	if i := slices.IndexFunc(installed, func(b *catalog.Bundle) bool { return b.Name == name }); i >= 0 {
		return index.Offer{Bundle: installed[i]}, true
	}
	return index.Offer{}, false
}

// An inquiry gathers the facts of one answer.
type inquiry struct {
	*problem.Survey
	Answer
	request solve.Request
	bundle  *catalog.Bundle
}

func (q *inquiry) add(fact Fact) { q.Facts = append(q.Facts, fact) }

// Ask explains what the survey's round does with a bundle from Find.
func Ask(v *problem.Survey, subject index.Offer) Answer {
	b, step := subject.Bundle, v.Round.Step
	q := &inquiry{Survey: v, Answer: Answer{Subject: subject, Pick: step.Pick(b.Package)}, request: v.Round.Request, bundle: b}
	if i := slices.IndexFunc(step.Picks, func(p solve.Pick) bool { return p.Bundle.Name == b.Name }); i >= 0 {
		q.Pick = &step.Picks[i] // A CSV made by hand has no package.
		q.Chosen = q.Pick.Action == solve.Keep || !subject.Installed() && q.Pick.Catalog == subject.Catalog.Name
	}
	q.Involved = q.Pick != nil || q.request.Subscription(b.Package) != nil || q.request.Extension(b.Package) != nil

	switch {
	case q.Pick != nil && q.Pick.From != nil && q.Pick.From.Name == b.Name:
		q.add(Fact{Kind: Upgraded, Other: index.Offer{Bundle: q.Pick.Bundle}})
		return q.Answer
	case q.Chosen || subject.Installed():
	case subject.Broken():
		q.add(Fact{Kind: Broken, Faults: subject.Package.Faults})
		return q.Answer
	case !q.request.Stock:
		for _, reason := range v.Fit(q.request.Cluster, b).Reasons {
			q.add(Fact{Kind: Unfit, Reason: reason})
		}
	}
	switch {
	case subject.Installed() && !q.Chosen:
	case q.request.OLM.UsesExtensions():
		q.askV1()
	default:
		q.askV0()
	}
	if !step.Satisfiable {
		q.add(Fact{Kind: NothingChosen})
	}
	if !q.Chosen {
		q.askLaterRounds()
		q.askStock()
	}
	return q.Answer
}

// askLaterRounds adds whether OLM gets to the bundle in the end, or what stops it on the way.
func (q *inquiry) askLaterRounds() {
	var path []*catalog.Bundle
	for taken := range q.Rounds(q.State.Clone(), q.Namespace.Name, lifecycle.Options{Stock: q.request.Stock}) {
		pick := solve.Step{Picks: taken.Installs}.Pick(q.bundle.Package)
		if pick == nil {
			continue
		}
		path = append(path, pick.Bundle)
		if pick.Bundle.Name == q.bundle.Name {
			if len(path) > 1 {
				q.add(Fact{Kind: ReachedLater, Path: path})
			}
			return
		}
		failed := slices.IndexFunc(taken.Failed, func(csv lifecycle.CSV) bool { return csv.Bundle == pick.Bundle })
		if failed >= 0 && !q.Namespace.FailsForward() && catalog.CompareBundles(pick.Bundle, q.bundle) < 0 {
			q.add(Fact{Kind: StoppedOnTheWay, Path: path, Failed: &taken.Failed[failed]})
			return
		}
	}
}

func (q *inquiry) askStock() {
	if pick := q.StockRound().Pick(q.bundle.Package); pick != nil && pick.Bundle.Name == q.bundle.Name {
		if comparison := advice.Compare(q.Survey); comparison.Differs {
			q.add(Fact{Kind: StockPicksIt, Comparison: &comparison})
		}
	}
}
