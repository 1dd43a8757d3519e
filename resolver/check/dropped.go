package check

import (
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

// reportDroppedMiddle reports the catalogs that are gone from between two others.
func (p *pass) reportDroppedMiddle() {
	if p.target != p.series[1] || p.base == nil { // Once is enough.
		return
	}
	for _, d := range p.Dropped {
		if d.Before == "" || d.After == "" {
			continue
		}
		o := observation{position: catalog.Position{File: d.Path}, cause: "dropped " + d.Path}
		advice := "Keep it for as long as that for " + d.Before + "."
		if isEUS(d.Before) && isEUS(d.After) && !isEUS(d.Minor) {
			o.severity, advice = finding.Warning, "Those that go from one EUS version to the next stay there only briefly."
		}
		o.message = func(summary) string {
			return fmt.Sprintf("The catalog%s for %s is gone, but clusters pass through %[2]s on their way from %s to %s, and find no updates there. %s",
				phrase.If(d.Stream != "", " "+d.Stream), d.Minor, d.Before, d.After, advice)
		}
		p.report(o)
	}
}

// isEUS reports whether a minor of OpenShift has extended update support, as the even ones do.
func isEUS(minor string) bool { return strings.ContainsAny(minor[len(minor)-1:], "02468") }

// versionLines says which cluster versions the change adds and drops.
func (d *driver) versionLines() []string {
	var lines []string
	if added := group.Filter(d.series, func(t *target) bool { return t.New && t.previous != nil }); len(added) > 0 {
		lines = append(lines, fmt.Sprintf("There is a new catalog for %s. A check without --base lists the packages that it lacks.", d.minors(added)))
	}
	for _, alike := range group.By(d.Dropped, func(each Dropped) string { return each.Stream }) {
		minors := group.Map(alike, func(each Dropped) string { return each.Minor })
		lines = append(lines, fmt.Sprintf("There is no longer a catalog%s for %s.", phrase.If(alike[0].Stream != "", " "+alike[0].Stream), phrase.Or(minors)))
	}
	return lines
}
