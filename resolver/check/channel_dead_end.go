package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

var channelDeadEnd = &Rule{
	ID:       "channel-dead-end",
	Severity: Warning,
	Doc:      "A head with no edge into any channel that has a newer head.",
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			all := make([]*routes, 0, len(pkg.Channels))
			for _, c := range pkg.Channels {
				if r := p.routesOf(c); r.head() != nil {
					all = append(all, r)
				}
			}
			slices.SortStableFunc(all, func(a, b *routes) int { return catalog.CompareBundles(a.head().Bundle, b.head().Bundle) })
			for _, r := range all {
				head := r.head()
				newer := slices.DeleteFunc(slices.Clone(all), func(other *routes) bool { return other.head().Bundle.Version.LTE(head.Bundle.Version) })
				if len(newer) == 0 || slices.ContainsFunc(newer, func(other *routes) bool { return other.next(head.Bundle) != nil }) {
					continue
				}
				p.report(observation{pkg: pkg.Name, channel: r.channel.Name, bundle: head.Bundle, position: head.Position, say: func(all folded) string {
					return fmt.Sprintf("No newer channel has an edge from %s, at the head of %s. Users there can change channel, and nothing happens. "+
						"Add a skipRange in the next channel up, such as one in %s that holds %s.", all.bundles(), all.channels(), newer[0].channel.Name, head.Bundle.Version)
				}})
			}
		}
	},
}
