package solve

import (
	"fmt"
	"slices"
	"strings"

	masterminds "github.com/Masterminds/semver/v3"
	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Filter is a test that a bundle must pass for OLM v1 to consider it. They apply in this order.
type Filter int

// The filters, and Passed for a bundle that none of them stops.
const (
	InChannel Filter = iota
	InRange
	Successor
	// Fits is our own. Stock OLM v1 does not apply it.
	Fits
	Passed
)

// Candidate is a bundle of an extension's package in one catalog, and how far it gets.
// Its Channel is the first of the requested channels that lists it, or nil.
type Candidate struct {
	index.Offer
	// Stopped is the first filter that the bundle fails.
	Stopped Filter
}

// Selection is how OLM v1 chooses for one extension.
type Selection struct {
	Extension Extension
	// Candidates has the bundles of the package in the catalogs that the extension sees.
	Candidates []Candidate
	// Best is the best candidate of each catalog that ranks first. With more than one, OLM gives up.
	Best []Candidate
	// Faults are those of the package in any of these catalogs.
	Faults []catalog.Fault
}

// Winner returns the candidate that is installed, if there is one.
func (s Selection) Winner() (Candidate, bool) {
	if len(s.Faults) > 0 || len(s.Best) != 1 || len(RefusedRequirements(s.Best[0].Bundle)) > 0 {
		return Candidate{}, false
	}
	return s.Best[0], true
}

// Furthest returns the candidates that get through the most filters.
func (s Selection) Furthest() []Candidate {
	var last Filter
	for _, c := range s.Candidates {
		last = max(last, c.Stopped)
	}
	return group.Filter(s.Candidates, func(c Candidate) bool { return c.Stopped == last })
}

// Unfit returns the candidates that only the cluster keeps out, where it leaves no other.
func (s Selection) Unfit(on *cluster.Cluster) []Bar {
	var bars []Bar
	for _, c := range s.Furthest() {
		if c.Stopped == Fits && len(s.Faults) == 0 {
			bars = append(bars, Bar{Offer: index.Offer{Bundle: c.Bundle, Catalog: c.Catalog}, Reasons: on.Fit(c.Bundle).Reasons})
		}
	}
	return bars
}

// RefusedRequirements returns those for which OLM v1 refuses a bundle. It does not look at required labels.
func RefusedRequirements(b *catalog.Bundle) []*catalog.Requirement {
	return group.Filter(b.Requirements, func(r *catalog.Requirement) bool { return r.Kind != catalog.RequiresLabel })
}

// ParseRange reads an extension's version range. It returns nil for an empty one, which holds everything.
func ParseRange(text string) (*masterminds.Constraints, error) {
	if text == "" {
		return nil, nil
	}
	r, err := masterminds.NewConstraint(text)
	if err != nil {
		return nil, fmt.Errorf("%q is not a version range such as 1.2.x or \">=1.2.0 <2.0.0\"", text)
	}
	return r, nil
}

// Allows reports whether the extension's range holds a version.
func (e Extension) Allows(v semver.Version) bool {
	versions, err := ParseRange(e.Version)
	return err == nil && (versions == nil || versions.Check(withoutBuild(v)))
}

// VersionPin returns the range that asks OLM v1 for a bundle. Ranges ignore build metadata.
func VersionPin(b *catalog.Bundle) string {
	version := b.Version
	version.Build = nil
	return version.String()
}

// Select judges every bundle of an extension's package.
func (s *Solver) Select(req Request, e Extension) Selection { return s.selectAmong(req, e, true) }

func (s *Solver) stepV1(req Request) Step {
	var picks []Pick
	for _, b := range req.Orphans {
		picks = append(picks, Pick{Bundle: b, Action: Keep, Fit: s.Fit(req.Cluster, b), OLM: olm.V1})
	}
	for _, e := range req.Extensions {
		selection := s.selectAmong(req, e, s.NoShortcuts)
		winner, ok := selection.Winner()
		if !ok {
			return Step{}
		}
		pick := Pick{
			Bundle:     winner.Bundle,
			Catalog:    winner.Catalog.Name,
			Channel:    winner.Channel.Name,
			PassedOver: selection.PassedOver(),
			Fit:        s.Fit(req.Cluster, winner.Bundle),
			Home:       winner.Package,
			OLM:        olm.V1,
		}
		pick.setAction(e.Installed)
		picks = append(picks, pick)
	}
	return Solved(picks)
}

// PassedOver returns the best bundle that would beat the winner if it fitted the cluster, or nil.
// There must be a winner.
func (s Selection) PassedOver() *catalog.Bundle {
	winner := s.Best[0]
	var best *catalog.Bundle
	toBeat := winner.Bundle
	for _, c := range s.Candidates {
		if c.Stopped == Fits && c.Catalog == winner.Catalog && index.CompareV1(c.Bundle, toBeat) > 0 {
			best, toBeat = c.Bundle, c.Bundle
		}
	}
	return best
}

// selectAmong applies OLM v1's rules. Unless all is set, it may leave out bundles that are no successors.
func (s *Solver) selectAmong(req Request, e Extension, all bool) Selection {
	selection := Selection{Extension: e}
	for _, listing := range s.Listings(SelectionV1(e.Extension)) {
		if listing.Package.Broken() {
			selection.Faults = append(selection.Faults, listing.Package.Faults...)
			continue
		}
		bundles := listing.Package.Bundles
		if !all && e.Installed != nil && !e.SelfCertified {
			bundles = listing.Near(e.Installed)
		}
		candidates := s.filter(req, e, listing, bundles)
		selection.Candidates = append(selection.Candidates, candidates...)

		passed := group.Filter(candidates, func(c Candidate) bool { return c.Stopped == Passed })
		if len(passed) > 0 {
			// Among equals, the first in the files wins.
			selection.rank(slices.MaxFunc(passed, func(a, b Candidate) int { return index.CompareV1(a.Bundle, b.Bundle) }))
		}
	}
	return selection
}

// rank sets one catalog's best candidate against those of the catalogs before it.
func (s *Selection) rank(c Candidate) {
	order := 1
	if len(s.Best) > 0 {
		order = index.CompareCatalogsV1(c.Offer, s.Best[0].Offer)
	}
	switch {
	case order > 0:
		s.Best = []Candidate{c}
	case order == 0:
		s.Best = append(s.Best, c)
	}
}

// filter finds out how far each bundle gets. A range that does not parse holds nothing.
func (s *Solver) filter(req Request, e Extension, listing index.Listing, bundles []*catalog.Bundle) []Candidate {
	versions, badRange := ParseRange(e.Version)
	candidates := make([]Candidate, len(bundles))
	for i, b := range bundles {
		c := Candidate{Offer: listing.Offer(b), Stopped: Passed}
		mustFollowEdge := e.Installed != nil && !e.SelfCertified && index.CompareReleases(b, e.Installed) != 0
		stays := e.Installed != nil && e.Installed.Name == b.Name
		switch {
		case c.Channel == nil:
			c.Stopped = InChannel
		case badRange != nil || versions != nil && !versions.Check(withoutBuild(b.Version)):
			c.Stopped = InRange
		case mustFollowEdge && !listing.HasEdge(e.Installed, b):
			c.Stopped = Successor
		case !req.Stock && !stays && len(s.Fit(req.Cluster, b).Reasons) > 0:
			c.Stopped = Fits
		}
		candidates[i] = c
	}
	return candidates
}

// withoutBuild converts a version for the library that OLM v1 matches ranges with. Those ignore build metadata.
func withoutBuild(v semver.Version) *masterminds.Version {
	pre := group.Map(v.Pre, semver.PRVersion.String)
	return masterminds.New(v.Major, v.Minor, v.Patch, strings.Join(pre, "."), "")
}
