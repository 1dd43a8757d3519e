package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var channelDeadEnd = &Rule{
	ID:       "channel-dead-end",
	Severity: finding.Warning,
	Doc:      "A head with no edge into any channel that has a newer head.",
	needs:    []*need{needsSoundPackage},
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			oldestFirst := p.orders(pkg.Package)
			slices.SortStableFunc(oldestFirst, index.CompareHeads)
			routes := p.index.EdgeRouter(pkg.Package, p.OLM)
			for _, order := range oldestFirst {
				if ahead := p.Policy.Promised(p.index.DeadEnd(pkg.Package, order, order.Head().Bundle)); len(ahead) > 0 {
					p.reportDeadEnd(order, ahead[0], routes)
				}
			}
		}
	},
}

func (p *pass) reportDeadEnd(order, next *index.Order, routes *index.Router) {
	head := order.Head()
	p.report(observation{
		channel: order.Channel.Name, bundle: head.Bundle, position: head.Position, advice: lastExit(order, routes),
		message: func(all summary) string {
			return fmt.Sprintf("No newer channel has an edge from %s, at the head of %s. Users there can change channel, and nothing happens. %s"+
				"Add a skipRange in the next channel up, such as one in %s that holds %s.",
				all.bundles(), all.channels(), lastExits(all), next.Channel.Name, head.Bundle.Version)
		},
	})
}

// lastExit names the last release of a channel at which a change of channel leads further, if there is one.
func lastExit(order *index.Order, routes *index.Router) string {
	for _, e := range order.Entries {
		if change, ok := routes.From(order.Channel, e.Bundle).LastExit(e.Bundle); ok {
			return fmt.Sprintf("from %s at %s to %s", order.Channel.Name, e.Bundle.VersionString(), change.Channel.Name)
		}
	}
	return ""
}

func lastExits(all summary) string {
	exits := all.adviceList()
	if len(exits) == 0 {
		return ""
	}
	return fmt.Sprintf("The last %s %s. ", phrase.Agree(len(exits), "exit is", "exits are"), phrase.And(phrase.Few(exits, 12)))
}
