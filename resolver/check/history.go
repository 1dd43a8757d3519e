package check

import (
	"regexp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
)

// A packageHistory is a package of an earlier target, and what it is in this one.
// The earlier target is the base, or that of the cluster version before.
type packageHistory struct {
	earlier *target
	// catalog names the one that had it.
	catalog string
	was     *catalog.Package
	// now is nil if the package is gone.
	now *catalog.Package
}

// A channelHistory is the same for one channel.
type channelHistory struct {
	packageHistory
	// before may have no head. After is nil if the channel is gone.
	before, after *index.Order
}

// packageHistories passes over a package that has moved to a catalog which only provides
// dependencies, one that could not be read in full, and a product stream that has ended.
func (p *pass) packageHistories(earlier *target) []packageHistory {
	var histories []packageHistory
	for _, was := range listings(earlier.Catalogs, p.name) {
		now, ended := p.counterpart(was, earlier)
		switch {
		case ended:
		case was.Broken() && !isCommitted(was) && slices.ContainsFunc(listings(earlier.Catalogs, p.name), isCommitted):
			// Nothing was published from a template that does not render.
		case now == nil && (len(listings(p.With, p.name)) > 0 || p.hasUnreadableFile()):
		case now != nil && now.Unreadable():
		default:
			histories = append(histories, packageHistory{earlier, was.catalog.Name, was.Package, now})
		}
	}
	return histories
}

// hasUnreadableFile reports whether a file of a catalog does not parse that may hold any package.
func (t *target) hasUnreadableFile() bool {
	hasCatalogs := slices.ContainsFunc(t.Catalogs, func(c *catalog.Catalog) bool { return !c.FromTemplate })
	for _, c := range t.Catalogs {
		for _, fault := range c.Faults {
			if fault.Kind == catalog.FaultUnreadable && (!c.FromTemplate || !hasCatalogs) {
				return true
			}
		}
	}
	return false
}

func (p *pass) channelHistories(earlier *target) []channelHistory {
	var histories []channelHistory
	for _, pkg := range p.packageHistories(earlier) {
		for _, old := range pkg.was.Channels {
			h := channelHistory{packageHistory: pkg, before: earlier.order(pkg.was, old)}
			if pkg.now != nil && pkg.now.Channel(old.Name) != nil {
				h.after = p.order(pkg.now, pkg.now.Channel(old.Name))
			}
			histories = append(histories, h)
		}
	}
	return histories
}

// position is the nearest place that is left.
func (h packageHistory) position() catalog.Position {
	if h.now != nil {
		return h.now.Position
	}
	return h.was.Position
}

func (h channelHistory) position() catalog.Position {
	if h.after != nil {
		return h.after.Channel.Position
	}
	return h.packageHistory.position()
}

func (h channelHistory) name() string { return h.before.Channel.Name }

// cutOff returns the entries from which the head could be reached, and now cannot.
func (h channelHistory) cutOff() []*catalog.Entry {
	if h.after == nil || h.after.Head() == nil || h.before.Head() == nil {
		return nil
	}
	if h.now.Broken() && hasBadRange(h.after.Channel) {
		return nil // The range was most likely meant to be the missing edge.
	}
	var entries []*catalog.Entry
	for _, e := range h.before.Channel.Entries {
		if h.before.ReachesHead(e.Bundle) && !h.after.ReachesHead(e.Bundle) {
			entries = append(entries, e)
		}
	}
	return entries
}

// wayOut names a channel that is still there and takes the users of a channel's old head to its own head, or returns "".
func (p *pass) wayOut(h channelHistory) string {
	if h.now == nil || h.before.Head() == nil {
		return ""
	}
	takers := p.index.ChannelsTaking(h.now, h.before.Head().Bundle)
	if len(takers) == 0 {
		return ""
	}
	return slices.MinFunc(takers, index.CompareHeads).Channel.Name
}

var (
	// throwawayChannel matches the names of channels whose builds are replaced as a matter of course.
	throwawayChannel = regexp.MustCompile(`(?i)(^|[-_.])(nightly|snapshots?|dev|devel|development)($|[-_.])`)
	// trialChannel matches those whose head is a build under test.
	trialChannel = regexp.MustCompile(`(?i)(^|[-_.])(candidate|rc|staging|testing)($|[-_.])`)
	// previewChannel matches those that may carry releases, and whose head is a build under test if its version says so.
	previewChannel = regexp.MustCompile(`(?i)(^|[-_.])(alpha|beta|preview|ea)($|[-_.])`)
)

// takesBackBuild reports whether an entry that a channel no longer has was, by the channel's name, no release.
func (p *pass) takesBackBuild(h channelHistory, e *catalog.Entry) bool {
	if h.name() == h.was.DefaultChannel || e == nil || p.isListed(e.Bundle) || h.after != nil && h.after.Channel.Entry(e.Name) != nil {
		return false
	}
	underTest := trialChannel.MatchString(h.name()) || previewChannel.MatchString(h.name()) && len(e.Bundle.Version.Pre) > 0
	return throwawayChannel.MatchString(h.name()) || underTest && e == h.before.Head() && h.after != nil
}
