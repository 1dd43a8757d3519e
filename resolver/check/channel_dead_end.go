package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/index"
)

var channelDeadEnd = &Rule{
	ID:       "channel-dead-end",
	Severity: Warning,
	Doc:      "A head with no edge into any channel that has a newer head.",
	needs:    []*need{needsSoundPackage},
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			oldestFirst := p.orders(pkg.Package)
			slices.SortStableFunc(oldestFirst, compareHeads)
			for _, order := range oldestFirst {
				p.checkDeadEnd(order, oldestFirst)
			}
		}
	},
}

func (p *pass) checkDeadEnd(order *index.Order, oldestFirst []*index.Order) {
	head := order.Head()
	newer := slices.DeleteFunc(slices.Clone(oldestFirst), func(other *index.Order) bool {
		return other.Head().Bundle.Version.LTE(head.Bundle.Version)
	})
	hasEdge := func(other *index.Order) bool { return other.Next(head.Bundle) != nil }
	if len(newer) == 0 || slices.ContainsFunc(newer, hasEdge) {
		return
	}
	p.report(observation{
		channel: order.Channel.Name, bundle: head.Bundle, position: head.Position,
		message: func(all summary) string {
			return fmt.Sprintf("No newer channel has an edge from %s, at the head of %s. Users there can change channel, and nothing happens. "+
				"Add a skipRange in the next channel up, such as one in %s that holds %s.",
				all.bundles(), all.channels(), newer[0].Channel.Name, head.Bundle.Version)
		},
	})
}
