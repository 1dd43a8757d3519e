package source

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
)

// renamedFrom finds the path that a source had in a git revision which lacks it: of those that are gone
// since, the one that has the most of its bundles.
func (s *Set) renamedFrom(now, inBase located) (_ located, found bool) {
	parts, _, _ := s.loader.Parts(now.at)
	if len(parts) == 0 || len(parts[0].Files) == 0 {
		return inBase, false
	}
	depth := 0
	if now.at.IsDir() {
		depth = 1 + strings.Count(parts[0].Files[0].Relative, string(filepath.Separator))
	}
	var candidates []string
	for _, path := range group.Filter(gitFiles(inBase.at.Path).Removed(), load.IsDataFile) {
		for range depth {
			path = filepath.Dir(path)
		}
		// The catalog of another version, or of another stream, is no earlier form of this one.
		versions := catalog.VersionsInName(path)
		if versions == "" || versions == catalog.VersionsInName(now.at.Name) || !now.Varies() && catalog.VersionsInName(now.at.Name) == "" {
			candidates = append(candidates, path)
		}
	}
	own, most := s.bundleNames(now), 0
	best := inBase
	for _, path := range group.Distinct(candidates) {
		if (load.Path{Name: path}).Exists() {
			continue
		}
		old := inBase
		old.at.Name = path
		shared := 0
		for name := range s.bundleNames(old) {
			if own[name] {
				shared++
			}
		}
		if shared > most {
			best, most = old, shared
		}
	}
	return best, most > 0
}

// bundleNames has none for what cannot be read. That is reported if it comes to be loaded.
func (s *Set) bundleNames(l located) map[string]bool {
	names := map[string]bool{}
	if in, err := s.open(l); err == nil {
		for _, pkg := range load.PackagesOf(in) {
			for _, b := range pkg.Bundles {
				names[b.Name] = true
			}
		}
	}
	return names
}

// mostRevisions is how many changes to a package are looked back over.
const mostRevisions = 20

// history returns a function for Loaded.History.
func (s *Set) history(base []located, on Cluster, now []rendered) func(catalogName, pkg string) []catalog.Revision {
	return func(catalogName, pkg string) []catalog.Revision {
		i := slices.IndexFunc(base, func(l located) bool { return l.Name == catalogName && !l.absent })
		if i < 0 || gitFiles(base[i].at.Path) == nil {
			return nil
		}
		l, path := base[i], base[i].at.Path
		if own := l.at.Join(pkg); own.IsDir() {
			l.at, path = l.at.Only([]string{pkg}), own
		}
		base := gitFiles(path)
		return group.Map(base.Commits(path.Name, mostRevisions), func(commit string) catalog.Revision {
			return catalog.Revision{Commit: commit, Read: func() *catalog.Package {
				files, err := s.openRevision(commit, base.Dir())
				if err != nil {
					return nil
				}
				old := l
				old.at.FS = files
				then, err := s.render([]located{old}, on, now)
				if err != nil || then[0].catalog.Package(pkg) == nil || then[0].catalog.Package(pkg).Unreadable() {
					return nil
				}
				return then[0].catalog.Package(pkg)
			}}
		})
	}
}
