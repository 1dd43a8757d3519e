package check

import (
	"fmt"

	"github.com/olmsim/olmsim/internal/phrase"
)

var deprecatedDefault = &Rule{
	ID:       "deprecated-default",
	Severity: Warning,
	Doc:      "A default channel, or its head, that is deprecated while the package is not.",
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			c := pkg.Channels[0]
			o := observation{pkg: pkg.Name, channel: c.Name, position: pkg.Position}
			switch head := c.Heads()[0]; {
			case pkg.Deprecation != "":
				continue
			case c.Deprecation != "":
				o.say = func(folded) string {
					return fmt.Sprintf("The default channel of %s, %s, is deprecated (%q). New users and dependents still land in it. Make another channel the default.",
						pkg.Name, c.Name, phrase.OneLine(c.Deprecation))
				}
			case head.Bundle.Deprecation != "":
				o.bundle, o.position, o.say = head.Bundle, head.Position, func(all folded) string {
					return fmt.Sprintf("%s, the head of the default channel %s, is deprecated (%q). New users and dependents still get it. Publish a successor, or make another channel the default.",
						all.bundles(), c.Name, phrase.OneLine(head.Bundle.Deprecation))
				}
			default:
				continue
			}
			p.report(o)
		}
	},
}
