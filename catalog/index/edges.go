package index

import (
	"slices"
	"sort"

	"github.com/olmsim/olmsim/catalog"
)

// An edgeLookup finds the entries that may have an edge from a bundle, by their rank in a channel.
// It holds each skipRange as one span of versions, so its size does not depend on what the ranges cover.
type edgeLookup struct {
	count int
	// named has the ranks of the entries that replace or skip a name, best first.
	named map[string][]int
	// versions has the package's bundles, oldest first.
	versions []*catalog.Bundle
	// tree is a binary tree in an array, with its root at 1. The leaves are the entries' spans, by
	// rank, and each other element covers its two children. It is nil if no entry has a skipRange.
	tree []span
}

// A span is versions[first:end].
type span struct{ first, end int }

func (s span) cover(other span) span {
	switch {
	case s == span{}:
		return other
	case other == span{}:
		return s
	}
	return span{min(s.first, other.first), max(s.end, other.end)}
}

// versions returns a package's bundles, oldest first.
func (x *Index) versions(pkg *catalog.Package) []*catalog.Bundle {
	return x.sortedVersions.Get(pkg, func() []*catalog.Bundle {
		return slices.SortedFunc(slices.Values(pkg.Bundles), catalog.CompareBundles)
	})
}

func newEdgeLookup(entries []*catalog.Entry, versions []*catalog.Bundle) *edgeLookup {
	l := &edgeLookup{count: len(entries), named: make(map[string][]int, len(entries)), versions: versions}
	leaves := 1
	for leaves < len(entries) {
		leaves *= 2
	}
	for rank, e := range entries {
		l.named[e.Replaces] = append(l.named[e.Replaces], rank)
		for _, name := range e.Skips {
			l.named[name] = append(l.named[name], rank)
		}
		if e.SkipRange.String() == "" {
			continue
		}
		if l.tree == nil {
			l.tree = make([]span, 2*leaves)
		}
		first, end := e.SkipRange.Span(versions)
		l.tree[leaves+rank] = span{first, end}
	}
	for i := len(l.tree)/2 - 1; i > 0; i-- {
		l.tree[i] = l.tree[2*i].cover(l.tree[2*i+1])
	}
	return l
}

// forget takes the span of one rank out of the tree.
func (l *edgeLookup) forget(rank int) {
	if l.tree == nil {
		return
	}
	leaf := len(l.tree)/2 + rank
	l.tree[leaf] = span{}
	for i := leaf / 2; i > 0; i /= 2 {
		l.tree[i] = l.tree[2*i].cover(l.tree[2*i+1])
	}
}

// next returns the first rank, from a given one on, whose entry may have an edge from a bundle.
// If there is none it returns at least the number of entries.
func (l *edgeLookup) next(installed *catalog.Bundle, from int) int {
	found := l.count
	named := l.named[installed.Name]
	if i := sort.SearchInts(named, from); i < len(named) {
		found = named[i]
	}
	if l.tree == nil {
		return found
	}
	place, known := slices.BinarySearchFunc(l.versions, installed, func(a, b *catalog.Bundle) int { return a.Version.Compare(b.Version) })
	if !known { // The spans say nothing about a version that the package lacks.
		return from
	}
	return min(found, l.firstSpanning(place, from, 1, 0, len(l.tree)/2))
}

// firstSpanning returns the first rank, from a given one on, whose span has a place in it.
// It searches under one node of the tree, which stands for the ranks from low up to high.
func (l *edgeLookup) firstSpanning(place, from, node, low, high int) int {
	if s := l.tree[node]; high <= from || place < s.first || place >= s.end {
		return l.count
	}
	if high-low == 1 {
		return low
	}
	middle := (low + high) / 2
	if rank := l.firstSpanning(place, from, 2*node, low, middle); rank < l.count {
		return rank
	}
	return l.firstSpanning(place, from, 2*node+1, middle, high)
}
