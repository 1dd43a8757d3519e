package check

import (
	"fmt"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var deprecatedDefault = &Rule{
	ID:       "deprecated-default",
	Severity: finding.Warning,
	Doc:      "A default channel, or its head, that is deprecated while the package is not.",
	needs:    []*need{needsSoundPackage},
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			if pkg.Deprecation == "" {
				p.checkDefaultChannel(pkg.Package, pkg.Channels[0])
			}
		}
	},
}

func (p *pass) checkDefaultChannel(pkg *catalog.Package, c *catalog.Channel) {
	switch head := p.order(pkg, c).Head(); {
	case c.Deprecation != "":
		p.report(observation{channel: c.Name, position: pkg.Position, cause: c.Name, message: func(summary) string {
			return fmt.Sprintf("The default channel of %s, %s, is deprecated (%q). "+
				"New users and dependents still land in it. Make another channel the default.",
				pkg.Name, c.Name, phrase.OneLine(c.Deprecation))
		}})
	case head != nil && head.Bundle.Deprecation != "":
		p.report(observation{channel: c.Name, bundle: head.Bundle, position: head.Position, cause: head.Name, message: func(all summary) string {
			return fmt.Sprintf("%s, the head of the default channel %s, is deprecated (%q). "+
				"New users and dependents still get it. Publish a successor, or make another channel the default.",
				all.bundles(), c.Name, phrase.OneLine(head.Bundle.Deprecation))
		}})
	}
}
