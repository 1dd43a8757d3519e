package source

import "slices"

// smallestNarrowed is the size of catalog below which reading all of it takes only a moment.
// That is then worth it, for the faults that it may show in other packages.
const smallestNarrowed = 8 << 20

// FindReach returns what one package can come to depend on, for Spec.Change. It parses only the
// files that may have to do with that. It returns nil if the catalogs are small, lie mostly in one
// part, or lack the package.
func (s *Set) FindReach(q Question, pkg string) (*Change, error) {
	finder := &packageFinder{set: s, trees: map[locationKey]*tree{}, byName: map[string][]piece{}}
	for _, on := range q.Clusters {
		where, err := s.locate(q.Spec, on)
		if err != nil {
			return nil, err
		}
		if _, err := finder.addTrees(slices.Concat(where.sources, where.with), true); err != nil {
			return nil, err
		}
	}
	var size, largest int64
	for _, p := range finder.parts {
		if p.Name == "" {
			return nil, nil
		}
		size += p.size()
		largest = max(largest, p.size())
	}
	// To search a part that has most of the packages, and then read it after all, costs more than to read everything.
	mostlyOnePart := largest > size/2
	if size < smallestNarrowed || mostlyOnePart || len(finder.pieces(pkg)) == 0 {
		return nil, finder.err
	}
	finder.need([]string{pkg})
	narrowed := slices.ContainsFunc(finder.parts, func(p *part) bool { return !p.needed })
	return &Change{Packages: []string{pkg}, Narrowed: narrowed, parts: finder.neededParts()}, finder.err
}
