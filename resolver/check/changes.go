package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
)

// changes says what the catalogs add to their base, and where that takes users.
func changes(in Input) []string {
	var lines []string
	for i, t := range in.Targets {
		s, before := newScene(in, i), &scene{Target: Target{Catalogs: t.Base}}
		prefix := ""
		if len(in.Targets) > 1 && len(t.Clusters) > 0 {
			prefix = t.Clusters[0].Minor() + ": "
		}
		for c, pkg := range s.packages() {
			for _, line := range s.packageChanges(before.counterpart(c, pkg.Name), pkg) {
				lines = append(lines, prefix+line)
			}
		}
	}
	return lines
}

// packageChanges takes nil for a package that is new.
func (s *scene) packageChanges(was, pkg *catalog.Package) []string {
	names := func(bundles []*catalog.Bundle) string {
		return explain.Names(slices.Concat(s.Catalogs, s.Base), bundles, phrase.And)
	}
	if was == nil {
		return []string{fmt.Sprintf("New package %s, with %s.", pkg.Name, phrase.Count(len(pkg.Bundles), "bundle"))}
	}
	var lines []string
	known := bundlesByName(was)
	if added := slices.DeleteFunc(slices.Clone(pkg.Bundles), func(b *catalog.Bundle) bool { return known[b.Name] != nil }); len(added) > 0 {
		lines = append(lines, fmt.Sprintf("New %s %s.", phrase.Agree(len(added), "bundle", "bundles"), names(added)))
	}
	if was.DefaultChannel != pkg.DefaultChannel {
		lines = append(lines, fmt.Sprintf("The default channel of %s is now %s, not %s.", pkg.Name, pkg.DefaultChannel, was.DefaultChannel))
	}
	for _, c := range pkg.Channels {
		now, old := s.routesOf(c), was.Channel(c.Name)
		if now.head() == nil {
			continue
		}
		subject, head := pkg.Name+"/"+c.Name, now.head().Bundle.VersionString()
		if old == nil {
			lines = append(lines, fmt.Sprintf("New channel %s, whose head is %s.", subject, head))
			continue
		}
		then := s.routesOf(old)
		if then.head() == nil {
			continue
		}
		if then.head().Name != now.head().Name {
			lines = append(lines, fmt.Sprintf("New subscribers to %s get %s, not %s.", subject, head, then.head().Bundle.VersionString()))
		}
		rerouted := slices.DeleteFunc(group.Map(old.Entries, func(e *catalog.Entry) *catalog.Bundle { return e.Bundle }), func(b *catalog.Bundle) bool {
			to, before := now.next(b), then.next(b)
			return to == nil || before != nil && before.Name == to.Name
		})
		for _, alike := range group.By(rerouted, now.next) {
			line := fmt.Sprintf("In %s, users of %s now go to %s", subject, names(alike), now.next(alike[0]).Bundle.VersionString())
			if now.next(alike[0]) != now.head() && now.reachesHead(alike[0]) {
				line += ", and on to " + head
			}
			lines = append(lines, line+".")
		}
	}
	return lines
}
