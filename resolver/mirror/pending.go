package mirror

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/finding"
)

// A pending finding gets its edits in the end, since a later mend may change the same package again.
type pending struct {
	Fixable
	cause   cause
	changed []change
	// clusters are those that it is about, whose names start its message.
	clusters []*Cluster
}

// A cause is what makes two findings one. The fields that do not apply are zero.
type cause struct {
	position       catalog.Position
	cluster        *Cluster
	rule           string
	namespace, pkg string
	// detail is the package that is lacking, or else the whole message.
	detail string
}

// A change is a package of a draft that a mend depends on.
type change struct {
	draft *imageset.Operator
	pkg   *imageset.Package
}

// report adds a finding, or returns the one that says the same.
func (c *checker) report(f finding.Finding) *pending {
	return c.reportOnce(cause{position: f.Position, detail: f.Message}, f)
}

// reportOnce adds a finding, or returns the one that has its cause.
func (c *checker) reportOnce(because cause, f finding.Finding) *pending {
	if i := slices.IndexFunc(c.found, func(p *pending) bool { return p.cause == because }); i >= 0 {
		return c.found[i]
	}
	c.found = append(c.found, &pending{Fixable: Fixable{Finding: f}, cause: because})
	return c.found[len(c.found)-1]
}

// findings makes one finding of those that say the same of several clusters.
func (c *checker) findings() []Fixable {
	type saying struct {
		position       catalog.Position
		message, noFix string
	}
	return group.Map(group.By(c.found, func(p *pending) saying { return saying{p.Position, p.Message, p.NoFix} }), c.finish)
}

func (c *checker) finish(alike []*pending) Fixable {
	f := alike[0].Fixable
	var changed []change
	var names []string
	for _, p := range alike {
		changed = append(changed, p.changed...)
		names = append(names, group.Map(p.clusters, func(each *Cluster) string { return each.Name })...)
	}
	if names = group.Distinct(names); cmp.Or(names...) != "" {
		f.Message = strings.Join(names, ", ") + ": " + f.Message
	}
	if f.NoFix != "" {
		return f
	}
	for _, each := range group.Distinct(changed) {
		for _, edit := range c.Set.Edits(each.draft, each.pkg) {
			if edit.Operator == nil || !slices.ContainsFunc(f.Edits, func(e imageset.Edit) bool { return e.Operator == edit.Operator }) {
				f.Edits = append(f.Edits, edit)
			}
		}
	}
	return f
}

// keep widens a draft for the sake of a finding.
func (p *pending) keep(draft *imageset.Operator, pkg *catalog.Package, channel *catalog.Channel, wanted []*catalog.Bundle) {
	switch {
	case draft == nil:
		p.NoFix = "the catalog that has " + pkg.Name + " needs an entry, and --catalog-image gives its image"
	case pkg.Broken():
		p.NoFix = pkg.Name + " is not valid in the catalog"
	case len(draft.Packages) > 0 || draft.Place.Path == nil:
		p.changed = append(p.changed, change{draft, draft.Keep(pkg, channel, wanted)})
	case !draft.Full:
		p.NoFix = "the entry keeps the heads of all packages, and to give one a minVersion it must list those that are wanted"
	}
}
