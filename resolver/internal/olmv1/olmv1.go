// Package olmv1 holds the rules by which OLM v1 chooses a bundle for one extension.
package olmv1

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	masterminds "github.com/Masterminds/semver/v3"
	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Query is an extension and its state.
type Query struct {
	cluster.Extension
	Installed *catalog.Bundle
	// Cluster, if set, keeps out the bundles that do not fit it. OLM v1 itself does not.
	Cluster *cluster.Cluster
	// Whole asks for an offer of every bundle, also of those that are no successor.
	Whole bool
}

// Filter is a test that a bundle must pass to be considered. They apply in this order.
type Filter int

// The filters, and Passed for a bundle that none of them stops.
const (
	InChannel Filter = iota
	InRange
	Successor
	Fits
	Passed
)

// Offer is a bundle of the package in one catalog, and how far it gets.
type Offer struct {
	Bundle  *catalog.Bundle
	Catalog *catalog.Catalog
	// Channel is the first of the requested channels that lists the bundle.
	Channel string
	// Stopped is the first filter that the bundle fails.
	Stopped Filter
}

// Choice is how a query ends.
type Choice struct {
	// Offers has the bundles of the package in the catalogs that the extension sees.
	Offers []Offer
	// Best is the best offer of each catalog that ranks first. With more than one, OLM gives up.
	Best []Offer
	// Faults are those of the package in any of these catalogs.
	Faults []catalog.Fault
}

// Winner returns the offer that is installed, if there is one.
func (c Choice) Winner() (Offer, bool) {
	if len(c.Faults) > 0 || len(c.Best) != 1 || Dependency(c.Best[0].Bundle) != nil {
		return Offer{}, false
	}
	return c.Best[0], true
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

// Choose applies the rules. A range that does not parse holds nothing.
func (index Index) Choose(catalogs []*catalog.Catalog, q Query) Choice {
	var choice Choice
	for _, c := range catalogs {
		pkg := c.Package(q.Package)
		if pkg == nil || len(q.Catalogs) > 0 && !slices.Contains(q.Catalogs, c.Name) {
			continue
		}
		if pkg.Broken() {
			choice.Faults = append(choice.Faults, pkg.Faults...)
			continue
		}
		var best *Offer
		for _, o := range q.offers(c, pkg, index.of(pkg)) {
			choice.Offers = append(choice.Offers, o)
			if o.Stopped == Passed && (best == nil || Compare(o.Bundle, best.Bundle) > 0) {
				best = &o
			}
		}
		switch {
		case best == nil:
		case len(choice.Best) == 0 || CompareCatalogs(*best, choice.Best[0]) > 0:
			choice.Best = []Offer{*best}
		case CompareCatalogs(*best, choice.Best[0]) == 0:
			choice.Best = append(choice.Best, *best)
		}
	}
	return choice
}

func (q Query) offers(c *catalog.Catalog, pkg *catalog.Package, l *listing) []Offer {
	versions, badRange := ParseRange(q.Version)
	bundles := l.candidates(pkg, q)
	offers := make([]Offer, len(bundles))
	for i, b := range bundles {
		o, successor := Offer{b, c, "", Passed}, false
		for _, at := range slices.Backward(l.places[b]) {
			if len(q.Channels) == 0 || slices.Contains(q.Channels, at.channel) {
				o.Channel, successor = at.channel, successor || q.Installed != nil && at.entry.EdgeFrom(q.Installed) != ""
			}
		}
		switch stays := q.Installed != nil && q.Installed.Name == b.Name; {
		case o.Channel == "":
			o.Stopped = InChannel
		case badRange != nil || versions != nil && !versions.Check(convert(b.Version)):
			o.Stopped = InRange
		case q.Installed != nil && !q.SelfCertified && !successor && compareVersions(b, q.Installed) != 0:
			o.Stopped = Successor
		case !stays && len(q.Cluster.Fit(b).Reasons) > 0:
			o.Stopped = Fits
		}
		offers[i] = o
	}
	return offers
}

func convert(v semver.Version) *masterminds.Version {
	pre := make([]string, len(v.Pre))
	for i, part := range v.Pre {
		pre[i] = part.String()
	}
	return masterminds.New(v.Major, v.Minor, v.Patch, strings.Join(pre, "."), "")
}

// Compare orders the bundles of one catalog, worst first.
func Compare(a, b *catalog.Bundle) int {
	return cmp.Or(compareDeprecation(a, b), compareVersions(a, b))
}

// CompareCatalogs orders the best offers of different catalogs, worst first. Versions play no part.
func CompareCatalogs(a, b Offer) int {
	return cmp.Or(compareDeprecation(a.Bundle, b.Bundle), cmp.Compare(a.Catalog.Priority, b.Catalog.Priority))
}

func compareDeprecation(a, b *catalog.Bundle) int {
	return min(len(b.Deprecation), 1) - min(len(a.Deprecation), 1)
}

func compareVersions(a, b *catalog.Bundle) int {
	if c := a.Version.Compare(b.Version); c != 0 {
		return c
	}
	return slices.CompareFunc(release(a), release(b), semver.PRVersion.Compare)
}

// release reads a bundle's release from its build metadata. Metadata that would not do as a
// pre-release gives none.
func release(b *catalog.Bundle) []semver.PRVersion {
	var parts []semver.PRVersion
	for _, text := range b.Version.Build {
		part, err := semver.NewPRVersion(text)
		if err != nil {
			return nil
		}
		parts = append(parts, part)
	}
	return parts
}

// Dependency returns the first requirement for which OLM v1 refuses a bundle, or nil. It does not
// look at required labels.
func Dependency(b *catalog.Bundle) *catalog.Requirement {
	for _, r := range b.Requirements {
		if r.Kind != catalog.RequiresLabel {
			return r
		}
	}
	return nil
}

// APIService is the code for a bundle that owns an APIService.
const APIService cluster.Code = "api-service"

// Refusals lists why OLM v1, with its default gates, will not install a bundle that it has chosen.
func Refusals(b *catalog.Bundle) []cluster.Reason {
	var reasons []cluster.Reason
	if b.CSV == nil {
		return nil
	}
	if b.CSV.OwnsAPIService {
		reasons = append(reasons, cluster.Reason{Code: APIService, Message: "owns an APIService, which OLM v1 refuses to install"})
	}
	if b.CSV.InstallModes != nil && !slices.Contains(b.CSV.InstallModes, "AllNamespaces") {
		reasons = append(reasons, cluster.Reason{Code: cluster.InstallMode, Message: "lacks the install mode AllNamespaces, without which OLM v1 refuses it by default"})
	}
	return reasons
}
