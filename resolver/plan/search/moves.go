package search

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/solve"
)

// An editOption is some edits that belong together, and what they cost.
type editOption struct {
	edits []Edit
	cost  cost
}

// A channelOption is a channel that an operator can change to.
type channelOption struct {
	*catalog.Channel
	head *catalog.Bundle
	// parks is set where the channel knows nothing of the installed bundle. All that the change can
	// do is keep the operator out of the way of the others.
	parks     bool
	isDefault bool
	// jump is how many minors lie between the installed bundle and the head.
	jump int32
}

type optionsKey struct {
	stage     int
	installed *catalog.Bundle
}

// channelOptions returns the channels of an installed operator's package: the default one, and then by their heads, newest first.
func (p *part) channelOptions(stage int, o Operator) []channelOption {
	key := optionsKey{stage, o.Installed}
	if known, ok := p.options[key]; ok {
		return known
	}
	var options []channelOption
	o.Channels = nil
	for _, listing := range p.Stages[stage].Listings(o.Selection) {
		for _, order := range listing.Orders {
			name := order.Channel.Name
			if order.Head() == nil || slices.ContainsFunc(options, func(c channelOption) bool { return c.Name == name }) {
				continue
			}
			head := order.Head().Bundle
			options = append(options, channelOption{
				Channel:   order.Channel,
				head:      head,
				parks:     order.Entry(o.Installed.Name) == nil && order.WayOut(o.Installed) == nil,
				isDefault: name == listing.Package.DefaultChannel,
				jump:      minorsBetween(listing.Package, o.Installed, head),
			})
		}
	}
	slices.SortStableFunc(options, func(a, b channelOption) int {
		return cmp.Or(int(oneIf(b.isDefault)-oneIf(a.isDefault)), catalog.CompareBundles(b.head, a.head))
	})
	p.options[key] = options
	return options
}

// longestJump keeps the square of a jump small, even where minors are dates.
const longestJump = 1000

// minorsBetween counts the minors from one bundle up to another. Across majors, it counts those that the package has.
func minorsBetween(pkg *catalog.Package, from, to *catalog.Bundle) int32 {
	if to.Version.LTE(from.Version) {
		return 0
	}
	if from.Version.Major == to.Version.Major {
		return int32(min(to.Version.Minor-from.Version.Minor, longestJump))
	}
	minors := map[[2]uint64]bool{{from.Version.Major, from.Version.Minor}: true}
	for _, b := range pkg.Bundles {
		if b.Version.GT(from.Version) && b.Version.LTE(to.Version) {
			minors[[2]uint64{b.Version.Major, b.Version.Minor}] = true
		}
	}
	return int32(min(len(minors)-1, longestJump))
}

// channelMoves returns the changes of channel that are open at a node.
func (s *pathSearch) channelMoves(n *node) []editOption {
	var moves []editOption
	for _, g := range s.pinnedGroups(n.at) {
		// The channel of a first install is the one that was asked for.
		if g.leader.Installed == nil {
			continue
		}
		if len(g.followers) > 0 && s.target > 0 {
			moves = append(moves, s.groupMoves(n.at, g, editOption{})...)
		}
		for _, move := range s.ownMoves(n, g.leader) {
			moves = append(moves, s.groupMoves(n.at, g, move)...)
		}
		for _, follower := range g.followers {
			if s.Wishes[Subject{s.name, follower.Package}].Channel != "" {
				moves = append(moves, s.ownMoves(n, follower)...)
			} else {
				moves = append(moves, s.patchMoves(n, follower)...)
			}
		}
	}
	return moves
}

// ownMoves returns the changes of one operator's channel.
func (s *pathSearch) ownMoves(n *node, o Operator) []editOption {
	// A second change in a row does better than a single one only if it lets the part rest in between.
	justChanged := !n.move.Round && len(n.move.Edits) == 1 && n.move.Edits[0].Package == o.Package && n.move.Edits[0].Channel != ""
	if justChanged && s.limits[n.at.stage] == noLimit {
		return nil
	}
	wanted := s.Wishes[Subject{s.name, o.Package}].Channel
	var moves []editOption
	for _, option := range s.channelOptions(n.at.stage, o) {
		// The way to a channel that was asked for may lead through others.
		useful := s.target > 0 && (!option.parks || s.mayPark) || wanted != "" && !option.parks
		if option.Name != o.Channel() && s.mayChange(o) && (useful || option.Name == wanted) {
			moves = append(moves, s.change(n.at, o, option))
		}
	}
	return moves
}

// mayChange reports whether a person leaves it to the plan to change an operator's channel.
func (s *pathSearch) mayChange(o Operator) bool {
	wish := s.Wishes[Subject{s.name, o.Package}]
	if wish.Channel != "" {
		return wish.Channel != o.Channel()
	}
	return !wish.Hold
}

func (s *pathSearch) change(at *situation, o Operator, to channelOption) editOption {
	c := cost{edits: 1, hasty: oneIf(s.offerAt(at).changes(o.Package))}
	if to.Name == s.Wishes[Subject{s.name, o.Package}].Channel {
		c[mistimed] = int32(at.stage)
	} else {
		c[mistimed] = int32(s.target - at.stage)
		c[heldBack] = oneIf(to.parks)
		c[oddChannels] = int32(index.Oddness(o.Channel(), to.Channel))
		c[jumps] = to.jump * to.jump
	}
	return editOption{[]Edit{{Package: o.Package, Channel: to.Name}}, c}
}

// pinMoves returns each bundle that OLM can be told to take instead of its own choice, newest first.
// Under v0 that is possible only before anything is installed.
func (s *pathSearch) pinMoves(at *situation) []editOption {
	var moves []editOption
	for _, o := range at.operators {
		first := Find(s.start.operators, o.Package)
		if first == nil || !s.offerAt(at).changes(o.Package) {
			continue
		}
		bundles := group.Filter(s.pinnable(at, o, first.Pin), func(b *catalog.Bundle) bool { return len(s.Unfit(s.name, at.stage, b)) == 0 })
		slices.SortStableFunc(bundles, func(a, b *catalog.Bundle) int { return catalog.CompareBundles(b, a) })
		for _, b := range slices.Compact(bundles) {
			edit := Edit{Package: o.Package, Pin: b.Name}
			if o.OLM.PinsByVersion() {
				edit.Pin = solve.VersionPin(b)
			}
			moves = append(moves, editOption{[]Edit{edit}, cost{heldBack: 1, edits: 1}})
		}
	}
	return moves
}

// pinnable returns the bundles that an operator can be pinned to. Own is the pin that a person has given it.
func (s *pathSearch) pinnable(at *situation, o Operator, own string) []*catalog.Bundle {
	e := s.Stages[at.stage]
	var bundles []*catalog.Bundle
	switch {
	case o.OLM.PinsByVersion() && o.Pin == own:
		req := at.state.Request(s.name, true)
		for _, c := range e.Select(req, *req.Extension(o.Package)).Candidates {
			if c.Stopped == solve.Passed && (o.Installed == nil || catalog.CompareBundles(c.Bundle, o.Installed) > 0) {
				bundles = append(bundles, c.Bundle)
			}
		}
	case !o.OLM.PinsByVersion() && o.Installed == nil && o.Pin == "":
		for _, order := range e.Orders(o.Selection) {
			bundles = append(bundles, group.Map(order.Channel.Entries, func(entry *catalog.Entry) *catalog.Bundle { return entry.Bundle })...)
		}
	}
	return bundles
}
