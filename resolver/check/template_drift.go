package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var templateDrift = &Rule{
	ID:       "template-drift",
	Severity: finding.Warning,
	Doc: "A catalog that is not what the template checked with it renders: in its channels, entries, edges, images or deprecations. " +
		"A package with a release that only a release-config.yaml adds is passed over.",
	run: func(p *pass) {
		for _, rendered := range p.soundPackages() {
			if rendered.Template == "" || awaitsRelease(rendered.Package) {
				continue
			}
			for _, committed := range p.soundPackages() {
				// Of several templates or catalogs for one package, any pair may be the one that is meant.
				if isCommitted(committed) && !p.hasMatch(rendered, committed) {
					p.reportDrift(rendered.Package, committed.Package)
				}
			}
		}
	},
}

// awaitsRelease reports whether a package has an entry that is not in its template yet.
func awaitsRelease(pkg *catalog.Package) bool {
	return slices.ContainsFunc(pkg.Channels, func(c *catalog.Channel) bool {
		return slices.ContainsFunc(c.Entries, func(e *catalog.Entry) bool { return e.Position.File != pkg.Template })
	})
}

// hasMatch reports whether the two agree, or each agrees with some other.
func (p *pass) hasMatch(rendered, committed listing) bool {
	isRenderedAs := func(other listing) bool {
		return other.Template == "" && len(drift(rendered.Package, other.Package)) == 0
	}
	renders := func(other listing) bool {
		return other.Template != "" && len(drift(other.Package, committed.Package)) == 0
	}
	return slices.ContainsFunc(p.soundPackages(), isRenderedAs) || slices.ContainsFunc(p.soundPackages(), renders)
}

func (p *pass) reportDrift(rendered, committed *catalog.Package) {
	for _, d := range drift(rendered, committed) {
		p.report(observation{position: d.position, detail: d.text, message: func(all summary) string {
			return fmt.Sprintf("The catalog at %s is not what this template renders: %s. Users get the catalog. Render it again, or mend the template.",
				committed.Position.File, strings.Join(phrase.Few(all.detailList(), 4), "; "))
		}})
	}
}

// A difference is one way in which a catalog is not what a template renders. Its position is in the template.
type difference struct {
	position catalog.Position
	text     string
}

func drift(rendered, committed *catalog.Package) []difference {
	var all []difference
	add := func(at catalog.Position, format string, args ...any) {
		all = append(all, difference{at, fmt.Sprintf(format, args...)})
	}
	if rendered.DefaultChannel != committed.DefaultChannel {
		add(rendered.Position, "its default channel is %s, not %s", committed.DefaultChannel, rendered.DefaultChannel)
	}
	for _, c := range committed.Channels {
		if rendered.Channel(c.Name) == nil {
			add(rendered.Position, "it also has channel %s", c.Name)
		}
	}
	for _, want := range rendered.Channels {
		got := committed.Channel(want.Name)
		if got == nil {
			add(want.Position, "it lacks channel %s", want.Name)
			continue
		}
		unpaired := map[string]*catalog.Entry{}
		for _, e := range got.Entries {
			unpaired[e.Name] = e
		}
		for _, e := range want.Entries {
			if text := entryDrift(e, unpaired[e.Name]); text != "" {
				add(e.Position, "%s", text)
			}
			delete(unpaired, e.Name)
		}
		for _, e := range got.Entries {
			if unpaired[e.Name] != nil {
				add(want.Position, "it also has %s", e.Name)
			}
		}
	}
	return append(all, deprecationDrift(rendered, committed)...)
}

// entryDrift says how a catalog's entry, which may be nil, differs from the template's. It returns "" if it does not.
func entryDrift(want, got *catalog.Entry) string {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(group.Distinct(names))) }
	switch {
	case got == nil:
		return "it lacks " + want.Name
	case got.Replaces != want.Replaces:
		return fmt.Sprintf("%s replaces %q, not %q", got.Name, got.Replaces, want.Replaces)
	case !slices.Equal(sorted(got.Skips), sorted(want.Skips)):
		return got.Name + " has other skips"
	case got.SkipRange.String() != want.SkipRange.String():
		return fmt.Sprintf("%s has the skipRange %q, not %q", got.Name, got.SkipRange, want.SkipRange)
	case catalog.ImagesDiffer(want.Bundle.Image, got.Bundle.Image):
		return got.Name + " has another image"
	}
	return ""
}
