package why

import (
	"slices"

	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/solve"
)

func (q *inquiry) askV1() {
	e := q.request.Extension(q.bundle.Package)
	switch {
	case e == nil && q.Chosen:
		q.add(Fact{Kind: NoExtensionKept})
		return
	case e == nil:
		q.add(Fact{Kind: NoExtension})
		return
	}
	selection := q.Select(q.request, *e)
	if q.Chosen {
		q.add(Fact{Kind: HighestV1, Extension: e, Other: selection.Best[0].Offer})
		if higher := selection.PassedOver(); higher != nil {
			q.add(Fact{Kind: HigherUnfitV1, Other: index.Offer{Bundle: higher}})
		}
		return
	}

	i := slices.IndexFunc(selection.Candidates, func(c solve.Candidate) bool { return c.Bundle == q.bundle })
	if i < 0 {
		q.add(Fact{Kind: OtherCatalogV1, Extension: e})
		return
	}
	switch own := selection.Candidates[i]; own.Stopped {
	case solve.InChannel:
		q.add(Fact{Kind: OtherChannelV1, Extension: e})
	case solve.InRange:
		q.add(Fact{Kind: OutsideRangeV1, Extension: e})
	case solve.Successor:
		q.add(Fact{Kind: NoEdgeV1, Extension: e})
	case solve.Fits: // That is among the facts already.
	case solve.Passed:
		q.askOutrankedV1(selection, own)
	}
}

func (q *inquiry) askOutrankedV1(selection solve.Selection, own solve.Candidate) {
	winner := selection.Best[0]
	if i := slices.IndexFunc(selection.Best, func(best solve.Candidate) bool { return best.Catalog == own.Catalog }); i >= 0 {
		winner = selection.Best[i]
	}
	switch {
	case winner.Bundle == own.Bundle: // It is the best, and the failure says why that is not enough.
	case index.CompareDeprecation(own.Bundle, winner.Bundle) < 0:
		q.add(Fact{Kind: DeprecatedV1, Other: winner.Offer})
	case winner.Catalog == own.Catalog:
		q.add(Fact{Kind: LowerVersionV1, Other: winner.Offer})
	default:
		q.add(Fact{Kind: LowerPriorityV1, Other: winner.Offer})
	}
}
