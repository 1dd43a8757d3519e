package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var nextCatalogGap = &Rule{
	ID:       "next-catalog-gap",
	Severity: finding.Error,
	Doc: "A package, a channel or the path from a head that is lost from one cluster version's catalog to the next. " +
		"A warning where users have a way out, where the head is a build under test or not meant for the next version, " +
		"or where only older releases lose their path. " +
		"Against a base, also a catalog that is dropped from between two others.",
	needs:         []*need{needsSeries, needsSoundChannels},
	runOnCatalogs: (*pass).reportDroppedMiddle,
	run: func(p *pass) {
		for _, h := range p.historiesInSeries() {
			if h.earlier.hasMistypedEdge(h.was) || h.now != nil && p.hasMistypedEdge(h.now) {
				continue // That edge may be the way out.
			}
			if h.after == nil {
				p.reportMissingChannel(h)
			}
			for _, e := range h.cutOff() {
				p.reportCutOff(h, e)
			}
		}
	},
}

// hasMistypedEdge reports whether a package has a range that does not parse, or a channel that OLM cannot rank.
func (t *target) hasMistypedEdge(pkg *catalog.Package) bool {
	return pkg.Broken() && (slices.ContainsFunc(pkg.Channels, hasBadRange) || len(t.orders(pkg)) < len(pkg.Channels))
}

// An excuse is why the loss of a channel, or of the path from its head, breaks nothing that was promised.
type excuse struct {
	kind excuseKind
	// channel is the one to change to.
	channel string
}

type excuseKind int

const (
	noExcuse      excuseKind = iota
	otherChannel             // users change channel, before the cluster's upgrade or after it
	heldBack                 // the head's olm.maxOpenShiftVersion keeps the cluster from the next version
	notMeantForIt            // the head's com.redhat.openshift.versions leaves out the next version
)

func (p *pass) excuseFor(h channelHistory) excuse {
	head := h.before.Head()
	if head == nil {
		return excuse{}
	}
	if channel := cmp.Or(p.wayOut(h), p.wayOutBeforehand(h)); channel != "" {
		return excuse{otherChannel, channel}
	}
	last := h.earlier.Clusters[len(h.earlier.Clusters)-1]
	if _, blocks := last.UpgradeBlock(head.Bundle, olm.V0); blocks {
		return excuse{kind: heldBack}
	}
	if unlisted(p.Clusters[0], head.Bundle) {
		return excuse{kind: notMeantForIt}
	}
	return excuse{}
}

// wayOutBeforehand names a channel of the earlier catalog that leads from the old head to where the next catalog goes on.
func (p *pass) wayOutBeforehand(h channelHistory) string {
	if h.now == nil {
		return ""
	}
	for _, order := range h.earlier.index.ChannelsOnward(h.was, h.before) {
		if len(p.index.ChannelsTaking(h.now, order.Head().Bundle)) > 0 {
			return order.Channel.Name
		}
	}
	return ""
}

func (p *pass) reportMissingChannel(h channelHistory) {
	from, to := h.earlier.minor(), p.minor()
	excuse := p.excuseFor(h)
	o := observation{channel: h.name(), position: h.position(), cause: fmt.Sprint("gone ", excuse.kind, " ", to)}
	// A package with no channel at all only holds its place.
	isAbsent := h.now == nil || len(h.now.Channels) == 0
	// Whoever starts the catalog for a new version cannot publish the packages of others in it.
	o.lasting, o.existing = isAbsent, isAbsent && p.New
	what := func(all summary) string {
		if isAbsent {
			return "package " + h.was.Name
		}
		return all.channels() + " of " + h.was.Name
	}
	lacks := func(all summary) string {
		return fmt.Sprintf("The catalog for %s lacks %s, which that for %s has.", to, what(all), from)
	}
	switch excuse.kind {
	case noExcuse:
		o.message = func(all summary) string {
			return fmt.Sprintf("%s Once a cluster is upgraded, %s. Publish it for %s too.", lacks(all), p.OLM.Words().Unresolved, to)
		}
	case heldBack:
		o.message = func(all summary) string {
			return fmt.Sprintf("%s The olm.maxOpenShiftVersion of its head keeps clusters on %s until the operator is removed.", lacks(all), from)
		}
	case notMeantForIt:
		o.message = func(all summary) string {
			return fmt.Sprintf("%s Its com.redhat.openshift.versions says so, but stops no cluster: once one is upgraded, %s. "+
				"An olm.maxOpenShiftVersion would hold such clusters back.", lacks(all), p.OLM.Words().Unresolved)
		}
	case otherChannel:
		// Retirements are routine, so those of all the versions make one finding.
		o.cause, o.cluster = "retired", p.Clusters[0]
		o.advice = fmt.Sprintf("%s is gone in %s (change to %s)", h.name(), to, excuse.channel)
		o.message = func(all summary) string {
			return fmt.Sprintf("%s retires channels from one cluster version to the next: %s. "+
				"Users must change channel before they upgrade the cluster, or their namespace is blocked until they do.",
				h.was.Name, phrase.And(phrase.Few(all.adviceList(), 4)))
		}
	}
	if excuse.kind != noExcuse {
		o.severity = finding.Warning
	}
	p.report(o)
}

func (p *pass) reportCutOff(h channelHistory, e *catalog.Entry) {
	from, to := h.earlier.minor(), p.minor()
	o := observation{severity: finding.Warning, channel: h.name(), bundle: e.Bundle, cluster: p.Clusters[0], position: h.position(), cause: "older"}
	o.advice = "from " + from + " to " + to
	advice := "They must upgrade the operator first, unless a skipRange of the head covers them."
	if e == h.before.Head() {
		o.cause = "head " + to
		advice = fmt.Sprintf("Publish that release for %s too, or a later one with an edge from it.", to)
		if excuse := p.excuseFor(h); excuse.kind == noExcuse && !p.takesBackBuild(h, e) {
			o.severity = finding.Error
		} else if excuse.kind == otherChannel {
			advice = "They can change to channel " + excuse.channel + ". " + advice
		}
	}
	o.message = func(all summary) string {
		return fmt.Sprintf("Users of %s in %s get no more upgrades once their cluster goes %s: in that catalog no path leads from there to the head. %s",
			all.bundles(), all.channels(), phrase.Or(phrase.Few(all.adviceList(), 3)), advice)
	}
	p.report(o)
}
