package inputs

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// readLifecycles returns nil for no file. Of two files that speak of one release, the later counts.
func readLifecycles(files []string) (map[string][]catalog.Support, error) {
	if len(files) == 0 {
		return nil, nil
	}
	all := map[string][]catalog.Support{}
	for _, file := range files {
		byPackage, err := load.ReadSupport(file)
		if err != nil {
			return nil, fmt.Errorf("--lifecycle: %w", err)
		}
		for pkg, statements := range byPackage {
			all[pkg] = slices.Concat(statements, all[pkg])
		}
	}
	return all, nil
}

// warnOfUnusedLifecycles tells of a mistyped package, and of files that have no effect at all.
// It is usual for a file to speak of more packages than the catalogs have.
func (r *Reader) warnOfUnusedLifecycles(given map[string][]catalog.Support, catalogs []*catalog.Catalog) {
	known := catalog.PackageNames(group.Distinct(catalogs)...)
	unknown := group.Filter(slices.Sorted(maps.Keys(given)), func(name string) bool { return !slices.Contains(known, name) })
	for _, name := range unknown {
		if meant := phrase.Mistyped(name, known); meant != "" && given[meant] == nil {
			r.warnf("--lifecycle: no catalog has the package %q; the nearest is %q", name, meant)
		}
	}
	if len(unknown) > 0 && len(unknown) == len(given) {
		r.warnf("--lifecycle has no effect: it speaks only of %s", phrase.And(phrase.Few(unknown, 3)))
	}
}
