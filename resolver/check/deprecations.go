package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// A deprecation is one entry of olm.deprecations.
type deprecation struct{ subject, message string }

func deprecationsOf(pkg *catalog.Package) []deprecation {
	all := []deprecation{{"package " + pkg.Name, pkg.Deprecation}}
	for _, c := range pkg.Channels {
		all = append(all, deprecation{"channel " + pkg.Name + "/" + c.Name, c.Deprecation})
	}
	for _, b := range pkg.Bundles {
		all = append(all, deprecation{b.Name, b.Deprecation})
	}
	return all
}

// compareDeprecations names what is deprecated only after, only before although it is still there, and in other words.
func compareDeprecations(before, after *catalog.Package) (added, lifted, reworded []string) {
	was := map[string]string{}
	for _, d := range deprecationsOf(before) {
		was[d.subject] = d.message
	}
	for _, d := range deprecationsOf(after) {
		switch old := was[d.subject]; {
		case old == d.message:
		case old == "":
			added = append(added, d.subject)
		case d.message == "":
			lifted = append(lifted, d.subject)
		default:
			reworded = append(reworded, d.subject)
		}
	}
	return added, lifted, reworded
}

func deprecationChanges(was, pkg *catalog.Package) []string {
	var lines []string
	say := func(format string, subjects []string) {
		if len(subjects) > 0 {
			lines = append(lines, fmt.Sprintf(format, phrase.And(phrase.Few(subjects, 4))))
		}
	}
	added, lifted, reworded := compareDeprecations(was, pkg)
	say("Now deprecated: %s.", added)
	say("No longer deprecated: %s.", lifted)
	say("Deprecated with another message: %s.", reworded)
	return lines
}

// deprecationDrift says how a catalog's deprecations differ from its template's. Where the template
// has none, the catalog may keep them in a file of their own.
func deprecationDrift(rendered, committed *catalog.Package) []difference {
	if !slices.ContainsFunc(deprecationsOf(rendered), func(d deprecation) bool { return d.message != "" }) {
		return nil
	}
	say := func(format string, subjects []string) []difference {
		return group.Map(subjects, func(subject string) difference { return difference{rendered.Position, fmt.Sprintf(format, subject)} })
	}
	added, lifted, reworded := compareDeprecations(rendered, committed)
	return slices.Concat(say("it does not deprecate %s", lifted), say("it also deprecates %s", added), say("it deprecates %s in other words", reworded))
}
