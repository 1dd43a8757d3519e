package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording/explain"
)

var installModesClash = &Rule{
	ID:       "install-modes-clash",
	Severity: finding.Error,
	Doc:      "A head that has no install mode in common with the dependencies that OLM picks for it. They share one OperatorGroup.",
	needs:    []*need{needsCSV, needsSoundPackage},
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			for _, channel := range pkg.Channels {
				if head := channel.Heads()[0].Bundle; len(head.Requirements) > 0 {
					p.checkModes(channel, head, p.engine().Step(p.stockRequest(pkg.catalog, channel, nil, nil)))
				}
			}
		}
	},
}

func (p *pass) checkModes(channel *catalog.Channel, head *catalog.Bundle, step solve.Step) {
	picked := group.Map(step.Picks, func(pick solve.Pick) *catalog.Bundle { return pick.Bundle })
	if !slices.Contains(picked, head) {
		return // That is for unresolvable to say.
	}
	// One that supports no mode at all is invalid by itself.
	clash := group.Filter(picked, func(b *catalog.Bundle) bool { return b.CSV != nil && len(b.CSV.InstallModes) > 0 })
	if haveCommonMode(clash) {
		return
	}
	for _, b := range slices.Clone(clash) {
		if others := group.Filter(clash, func(other *catalog.Bundle) bool { return other != b }); !haveCommonMode(others) {
			clash = others
		}
	}
	modes := group.Map(clash, func(b *catalog.Bundle) string {
		return explain.Name(b) + " supports only " + phrase.And(b.CSV.InstallModes)
	})
	packages := group.Map(clash, func(b *catalog.Bundle) string { return b.Package })
	p.report(observation{channel: channel.Name, bundle: head, position: head.Position, cause: fmt.Sprint(packages), message: func(all summary) string {
		return fmt.Sprintf("%s cannot be installed with its dependencies, since no install mode suits them all: %s. "+
			"Under any OperatorGroup, one of the CSVs fails. Require releases that share a mode, or let users install one in another namespace.",
			all.heads(), strings.Join(modes, "; "))
	}})
}

func haveCommonMode(bundles []*catalog.Bundle) bool {
	return len(bundles) == 0 || slices.ContainsFunc(bundles[0].CSV.InstallModes, func(mode string) bool {
		return !slices.ContainsFunc(bundles, func(b *catalog.Bundle) bool { return !slices.Contains(b.CSV.InstallModes, mode) })
	})
}
