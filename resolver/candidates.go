package resolver

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// A candidate is one of OLM's variables: a bundle in one channel of one catalog, or an installed one.
type candidate struct {
	bundle *catalog.Bundle
	// source and pkg are nil for an installed bundle. So is channel, also in a broken package,
	// whose one candidate stands in for whatever the mended package would offer.
	source  *source
	pkg     *catalog.Package
	channel *channel
	entry   *catalog.Entry
	offered bool // whether it is on its channel's chain
	// claimed has the numbers of its claims once they were needed, and twice is set if one is repeated.
	claimed []int
	twice   bool
	// fit is the verdict of the cluster that was last asked about.
	fit   cluster.Fit
	fitOn *cluster.Cluster
}

func (c *candidate) fitFor(on *cluster.Cluster) cluster.Fit {
	if c.fitOn != on {
		c.fit, c.fitOn = on.Fit(c.bundle), on
	}
	return c.fit
}

func (c *candidate) installed() bool { return c.source == nil }
func (c *candidate) broken() bool    { return c.pkg != nil && c.pkg.Broken() }

// A source is a catalog with the indexes that have been needed so far.
type source struct {
	*catalog.Catalog
	channels  map[*catalog.Channel]*channel
	owners    map[catalog.API][]*catalog.Package
	providers map[string]*providers // by the requirement's text
}

func newSource(c *catalog.Catalog) *source {
	return &source{Catalog: c, channels: map[*catalog.Channel]*channel{}, providers: map[string]*providers{}}
}

// A channel holds the candidates of a catalog's channel.
type channel struct {
	*catalog.Channel
	byName map[string]*candidate
	// chain is the candidates that OLM considers, best first. Fault is why OLM cannot order them.
	chain []*candidate
	fault *catalog.Fault
	// successors has, for each of the channel's own bundles, the part of chain with an edge from it.
	successors map[*catalog.Bundle][]*candidate
}

func (s *source) channel(pkg *catalog.Package, c *catalog.Channel) *channel {
	if known := s.channels[c]; known != nil {
		return known
	}
	ch := &channel{Channel: c, byName: make(map[string]*candidate, len(c.Entries))}
	for _, e := range c.Entries {
		ch.byName[e.Name] = &candidate{bundle: e.Bundle, source: s, pkg: pkg, channel: ch, entry: e}
	}
	var chain []*catalog.Entry
	chain, ch.fault = c.Chain()
	for _, e := range chain {
		ch.chain, ch.byName[e.Name].offered = append(ch.chain, ch.byName[e.Name]), true
	}
	s.channels[c] = ch
	return ch
}

// successorsOf returns the candidates that can take over from an installed bundle, best first.
func (ch *channel) successorsOf(installed *catalog.Bundle) []*candidate {
	if own := ch.byName[installed.Name]; own == nil || own.bundle != installed {
		return slices.DeleteFunc(slices.Clone(ch.chain), func(c *candidate) bool { return c.entry.EdgeFrom(installed) == "" })
	}
	if ch.successors == nil {
		from := map[*catalog.Entry][]*catalog.Bundle{}
		for _, edge := range ch.Edges() {
			from[edge.To] = append(from[edge.To], edge.From.Bundle)
		}
		ch.successors = map[*catalog.Bundle][]*candidate{}
		for _, c := range ch.chain {
			for _, b := range from[c.entry] {
				if list := ch.successors[b]; len(list) == 0 || list[len(list)-1] != c {
					ch.successors[b] = append(list, c)
				}
			}
		}
	}
	return ch.successors[installed]
}

// providers is what one catalog has for one requirement.
type providers struct {
	// candidates is best first: default channels, then by package, then by channel.
	candidates []*candidate
	// unoffered pass the test too, but are skipped or off the chain in every channel.
	unoffered []*catalog.Bundle
	faults    []catalog.Fault
	first     map[*cluster.Cluster]*candidate
}

func (s *source) providersOf(r *catalog.Requirement) *providers {
	if known := s.providers[r.String()]; known != nil {
		return known
	}
	found := &providers{first: map[*cluster.Cluster]*candidate{}}
	var inOtherChannels []*candidate
	for _, pkg := range s.packagesFor(r) {
		passes, offered := map[*catalog.Bundle]bool{}, map[*catalog.Bundle]bool{}
		for _, b := range pkg.Bundles {
			if r.Passes(b) {
				passes[b] = true
			}
		}
		if len(passes) == 0 && pkg.Name != r.Package {
			continue
		}
		if pkg.Broken() {
			found.candidates = append(found.candidates, s.standIn(pkg))
			continue
		}
		for _, c := range pkg.Channels {
			ch, list := s.channel(pkg, c), &inOtherChannels
			if c.Name == pkg.DefaultChannel {
				list = &found.candidates
			}
			for _, each := range ch.chain {
				if passes[each.bundle] {
					*list, offered[each.bundle] = append(*list, each), true
				}
			}
			if ch.fault != nil && slices.ContainsFunc(c.Entries, func(e *catalog.Entry) bool { return passes[e.Bundle] }) {
				found.faults = append(found.faults, *ch.fault)
			}
		}
		for _, b := range pkg.Bundles {
			if passes[b] && !offered[b] {
				found.unoffered = append(found.unoffered, b)
			}
		}
	}
	found.candidates = append(found.candidates, inOtherChannels...)
	s.providers[r.String()] = found
	return found
}

func (s *source) standIn(pkg *catalog.Package) *candidate {
	return &candidate{bundle: &catalog.Bundle{Name: pkg.Name}, source: s, pkg: pkg}
}

// packagesFor returns, by name, the packages that may have a bundle that passes r.
func (s *source) packagesFor(r *catalog.Requirement) []*catalog.Package {
	switch {
	case r.Package != "":
		if pkg := s.Package(r.Package); pkg != nil {
			return []*catalog.Package{pkg}
		}
		return nil
	case r.API == catalog.API{}:
		return s.Packages
	}
	if s.owners == nil {
		s.owners = map[catalog.API][]*catalog.Package{}
		for _, pkg := range s.Packages {
			for _, b := range pkg.Bundles {
				for _, api := range b.APIs {
					if owners := s.owners[api]; len(owners) == 0 || owners[len(owners)-1] != pkg {
						s.owners[api] = append(owners, pkg)
					}
				}
			}
		}
	}
	return s.owners[r.API]
}
