package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/wording/obstacle"
)

// An objection is why a draft is not safe.
type objection struct {
	reason string
	// jumps has those of the draft that are to blame, where that can be told.
	jumps []jump
}

func (o *objection) Error() string { return o.reason }

// objection returns nil if the draft leaves nobody worse off, as a fix for a finding.
func (d *draft) objection(mended finding.Finding) *objection {
	s, next := d.start, d.state()
	jumps := s.jumpsTo(next)
	if o := s.lostWay(next); o != nil {
		return o
	}
	if o := s.badJumps(jumps); o != nil {
		return o
	}
	if o := d.longJumps(mended.Rule); o != nil {
		return o
	}
	if o := s.badRestoration(next); o != nil {
		return o
	}
	return s.newFinding(next, jumps, mended.Severity)
}

// badRestoration objects if users are sent through a release that was skipped, and meet an error on
// their way to it or from it. That is most likely why it was skipped, so an old error counts too.
func (s *state) badRestoration(next *state) *objection {
	restored := group.Filter(next.restored(), func(name string) bool { return !slices.Contains(s.restored(), name) })
	if len(restored) == 0 {
		return nil
	}
	isOnTheWay := func(o finding.Occurrence) bool {
		return slices.Contains(restored, catalog.NameOf(o.Bundle)) || slices.Contains(restored, catalog.NameOf(o.From))
	}
	for _, f := range next.verdict(scope{releases: true}).all {
		if f.Severity == finding.Error && familyOf(f.Rule) != invalidCatalog && f.Rule != stranded && slices.ContainsFunc(f.Occurrences, isOnTheWay) {
			return &objection{reason: "taking the skip away would " + brings(f)}
		}
	}
	return nil
}

// eachChannel visits each channel whose edges differ in a later state, as it is in both.
func (s *state) eachChannel(next *state, visit func(before, after view)) {
	for _, l := range s.listings {
		for _, c := range l.pkg.Channels {
			ref := channelRef{l.number, c.Name}
			before, after := s.view(ref), next.view(ref)
			if !slices.EqualFunc(before.Channel.Entries, after.Channel.Entries, haveSameEdges) {
				visit(s.asFollowed(before), next.asFollowed(after))
			}
		}
	}
}

// bundles returns all that somebody may have installed of a listing's package.
func (s *subject) bundles(l listing) []*catalog.Bundle {
	return s.installable.Get(l, func() []*catalog.Bundle {
		all := slices.Concat(l.pkg.Bundles, l.pkg.Filtered)
		for _, pkg := range s.inBase(l) {
			all = append(all, pkg.Bundles...)
		}
		return group.Map(group.By(all, catalog.NameOf), func(alike []*catalog.Bundle) *catalog.Bundle { return alike[0] })
	})
}

// lostWay objects if a channel gets another head, or a bundle no longer reaches it.
func (s *state) lostWay(next *state) (found *objection) {
	s.eachChannel(next, func(before, after view) {
		if found != nil || before.Head() == nil {
			return
		}
		if after.Head() == nil || after.Head().Name != before.Head().Name {
			found = &objection{reason: fmt.Sprintf("%s would no longer be the head of %s", before.Head().Name, before.Channel.Name)}
			return
		}
		for _, b := range s.bundles(before.listing) {
			if before.ReachesHead(b) && !after.ReachesHead(b) {
				found = &objection{reason: fmt.Sprintf("users of %s would no longer reach the head of %s", b.Name, before.Channel.Name)}
			}
		}
	})
	return found
}

// A jump is an upgrade that OLM makes by an edge that a change has added.
type jump struct {
	finding.Jump
	listing listing
}

func (j jump) String() string {
	return fmt.Sprintf("an edge from %s to %s", j.From.VersionString(), j.To.VersionString())
}

func (s *state) jumpsTo(next *state) []jump {
	var jumps []jump
	s.eachChannel(next, func(before, after view) {
		for _, b := range s.bundles(after.listing) {
			to := after.Next(b)
			if to == nil {
				continue
			}
			if was := before.Entry(to.Name); was != nil && was.EdgeFrom(b) == "" {
				jumps = append(jumps, jump{finding.Jump{Channel: after.Channel.Name, From: b, To: to.Bundle}, after.listing})
			}
		}
	})
	return jumps
}

// distinctJumpsTo has once what several catalogs have.
func (s *state) distinctJumpsTo(next *state) []finding.Jump {
	byNames := group.By(s.jumpsTo(next), func(j jump) [3]string { return [3]string{j.Channel, j.From.Name, j.To.Name} })
	return group.Map(byNames, func(alike []jump) finding.Jump { return alike[0].Jump })
}

// badJumps objects to a downgrade. It also applies the rules for upgrades to a jump from a release
// that the catalog no longer has, since a check does not see that one.
func (s *subject) badJumps(jumps []jump) (found *objection) {
	for _, j := range jumps {
		reason := ""
		if j.To.Version.LT(j.From.Version) {
			reason = "be a downgrade"
		} else if j.listing.pkg.Bundle(j.From.Name) == nil {
			hop := obstacle.OfHop(j.From, j.To, s.library.Upgrade(j.From, j.To, s.input.OLM))
			if i := slices.IndexFunc(hop.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error }); i >= 0 {
				reason = brings(hop.Findings[i])
			} else if len(hop.Deployments) > 0 {
				reason = "change the selector of the Deployment " + hop.Deployments[0]
			}
		}
		if reason != "" {
			found = found.and(fmt.Sprintf("%s would %s", j, reason), j)
		}
	}
	return found
}

// and adds to an objection, which may be nil. Only the first reason is kept.
func (o *objection) and(reason string, jumps ...jump) *objection {
	if o == nil {
		o = &objection{reason: reason}
	}
	o.jumps = append(o.jumps, jumps...)
	return o
}

func brings(f finding.Finding) string {
	return fmt.Sprintf("bring the %s %s: %s", f.Severity, f.Rule, strings.TrimSuffix(f.Message, "."))
}

// newFinding objects to a finding that is new and at least as severe as the one that is mended.
func (s *state) newFinding(next *state, jumps []jump, severity finding.Severity) (found *objection) {
	type edge struct {
		target            int
		channel, from, to string
	}
	added := map[edge]jump{}
	for _, j := range jumps {
		added[edge{j.listing.target, j.Channel, j.From.Name, j.To.Name}] = j
	}
	judged := s.scopeOf(next)
	before := s.verdict(judged)
	for _, f := range next.verdict(judged).all {
		isOld := func(o finding.Occurrence) bool { return before.severities[keyOf(f, o)] >= f.Severity }
		// Users who took the long way would have met the same warning there.
		isKnownWarning := f.Severity < finding.Error && slices.ContainsFunc(f.Occurrences, isOld)
		for _, o := range f.Occurrences {
			if f.Severity < severity || isOld(o) || isKnownWarning && o.From != nil {
				continue
			}
			if j, isAdded := added[edge{o.Target, o.Channel, catalog.NameOf(o.From), catalog.NameOf(o.Bundle)}]; isAdded {
				found = found.and(fmt.Sprintf("%s would %s", j, brings(f)), j)
			} else if familyOf(f.Rule) == invalidCatalog || !s.isBrokenIn(o.Target) {
				found = found.and("the edit would " + brings(f))
			}
		}
	}
	return found
}

// isBrokenIn reports whether operator-registry refuses the package in a target. Most rules then pass
// over it, so what they find once it is mended has been there all along.
func (s *state) isBrokenIn(target int) bool {
	return slices.ContainsFunc(s.listings, func(l listing) bool { return l.target == target && l.pkg.Broken() })
}

// A scope is what must be judged besides the package's graph.
type scope struct {
	// releases is set where OLM may come to install a release that it did not.
	releases bool
	// dependents are the packages that may need a release which OLM no longer installs.
	dependents []string
}

func (s *state) scopeOf(next *state) scope {
	var judged scope
	var withdrawn []*catalog.Bundle
	s.eachChannel(next, func(before, after view) {
		if before.pkg.Broken() {
			return
		}
		for _, e := range after.Entries {
			judged.releases = judged.releases || !before.Ranks(before.Entry(e.Name))
		}
		for _, e := range before.Entries {
			if !after.Ranks(after.Entry(e.Name)) {
				withdrawn = append(withdrawn, e.Bundle)
			}
		}
	})
	if len(withdrawn) == 0 {
		return judged
	}
	judged.dependents = check.Dependents(s.targets, withdrawn)
	return judged
}

// A findingKey is the same for one occurrence of a finding in every state.
type findingKey struct {
	rule, pkg                      string
	target                         int
	channel, bundle, from, cluster string
	position                       catalog.Position
}

func keyOf(f finding.Finding, o finding.Occurrence) findingKey {
	return findingKey{familyOf(f.Rule), f.Package, o.Target, o.Channel, catalog.NameOf(o.Bundle), catalog.NameOf(o.From), o.Cluster.String(), o.Position}
}

// A verdict is what a check finds in one state.
type verdict struct {
	// reported leaves out what the base has too. Neither has what is suppressed.
	reported, all []finding.Finding
	severities    map[findingKey]finding.Severity
}

func (s *state) verdict(judged scope) *verdict {
	return s.verdicts.Get(fmt.Sprint(judged), func() *verdict {
		in := s.input
		in.Packages = append([]string{s.name}, judged.dependents...)
		in.Rules = group.Filter(s.judges, func(r *check.Rule) bool { return judged.releases || !r.AboutReleases() })
		report := s.check(in, 0, s.asked)
		v := &verdict{report.Findings, slices.Concat(report.Findings, report.Existing), map[findingKey]finding.Severity{}}
		if s.asked < len(s.targets) { // They are a series of their own.
			v.all = append(v.all, s.check(in, s.asked, len(s.targets)).Findings...)
		}
		for _, f := range v.all {
			for _, o := range f.Occurrences {
				key := keyOf(f, o)
				v.severities[key] = max(v.severities[key], f.Severity)
			}
		}
		return v
	})
}

// check runs a check on the targets from one index up to another, which its occurrences keep.
func (s *state) check(in check.Input, from, to int) *check.Report {
	in.Targets = s.targets[from:to]
	report, _ := check.Run(s.ctx, in) // It fails only when the context has ended.
	interrupt.Check(s.ctx)
	for _, f := range report.Findings {
		for i := range f.Occurrences {
			f.Occurrences[i].Target += from
		}
	}
	return report
}

// has reports whether a finding still holds anywhere.
func (s *state) has(f finding.Finding) bool {
	severities := s.verdict(scope{}).severities
	return slices.ContainsFunc(f.Occurrences, func(o finding.Occurrence) bool { return severities[keyOf(f, o)] > 0 })
}

// open returns the findings that a fix is looked for, most severe first. Dead ends come last, since
// an edge that the authors have declared may open one.
func (s *state) open() []finding.Finding {
	all := group.Filter(s.verdict(scope{}).reported, func(f finding.Finding) bool { return f.Package == s.name && s.mayMend(f) && s.Wanted(f) })
	deadEnds := group.Filter(all, func(f finding.Finding) bool { return f.Rule == channelDeadEnd })
	return append(group.Filter(all, func(f finding.Finding) bool { return f.Rule != channelDeadEnd }), deadEnds...)
}
