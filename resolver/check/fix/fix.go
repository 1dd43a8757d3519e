// Package fix finds the smallest edit to a catalog's edges that removes a finding, and proves it.
//
// A proposer for the finding's rule fills a draft with changes to entries (propose.go), and takes a
// cause away before it adds an edge (causes.go). The proof checks the package again with those changes
// made in memory (prove.go, limits.go). If it objects to an edge, the next draft does without that
// edge. What has passed becomes edits to the text (source.go).
//
// Nothing in it is promised.
package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog/rewrite"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

// Mender finds fixes for the findings of one check.
type Mender struct {
	ctx   context.Context
	input check.Input
	// asked counts the targets of the check. Any after those are only kept in step.
	asked int
	// judges are the rules that a fix must not offend.
	judges  []*check.Rule
	sources *rewrite.Sources
}

// New returns a Mender for a check. Its fixes are held to the check's rules, and to more if given.
func New(ctx context.Context, in check.Input, files *patch.Files, more []*check.Rule) *Mender {
	judges := group.Distinct(slices.Concat(in.Rules, more))
	return &Mender{ctx: ctx, input: in, asked: len(in.Targets), judges: judges, sources: &rewrite.Sources{Files: files}}
}

// KeepInStep sets the further targets whose templates and catalogs get an edit too, where they have the entry
// that it changes. Their own findings are left alone.
func (m *Mender) KeepInStep(targets []check.Target) {
	m.input.Targets = slices.Concat(m.input.Targets[:m.asked], targets)
}

// Packages returns those that have a finding for which a fix is looked for.
func (m *Mender) Packages(findings []finding.Finding) []string {
	return group.Distinct(group.Map(group.Filter(findings, m.mayMend), func(f finding.Finding) string { return f.Package }))
}

// MostProposals bounds the time that a check spends on fixes which it only shows.
const MostProposals = 100

// Propose gives each finding a fix that holds by itself, or the reason why there is none.
// It passes over those that no edge would mend, and stops after MostProposals of the others.
func (m *Mender) Propose(findings []finding.Finding) error {
	var open []*finding.Finding
	for i, f := range findings {
		if _, err := m.sources.Files.Resolve(f.Position.File); err == nil && m.mayMend(f) && len(open) < MostProposals {
			open = append(open, &findings[i])
		}
	}
	_, err := group.Parallel(group.By(open, func(f *finding.Finding) string { return f.Package }), func(ofPackage []*finding.Finding) ([]*finding.Finding, error) {
		return interrupt.Run(func() []*finding.Finding {
			m.newState(ofPackage[0].Package).propose(ofPackage)
			return ofPackage
		})
	})
	m.markOnRequest(findings)
	return err
}

// markOnRequest marks the fixes that no Wanted finding has.
func (m *Mender) markOnRequest(findings []finding.Finding) {
	fixed := group.Filter(findings, func(f finding.Finding) bool { return f.Fix != nil })
	for _, alike := range group.By(fixed, func(f finding.Finding) string { return fmt.Sprint(f.Fix.Edits) }) {
		for _, f := range alike {
			f.Fix.OnRequest = !slices.ContainsFunc(alike, m.Wanted)
		}
	}
}

// propose gives one fix to the neighbouring findings that it removes, such as a channel's stranded entries.
func (s *state) propose(findings []*finding.Finding) {
	var last *finding.Finding
	var mended *state
	for _, f := range findings {
		if last != nil && f.Rule == last.Rule && f.Severity == last.Severity && slices.Equal(f.Channels, last.Channels) && !mended.has(*f) {
			f.Fix = last.Fix
		} else if next, err := s.mend(*f); err == nil {
			f.Fix, last, mended = s.fixTo(next), f, next
		} else if !errors.Is(err, errNoEdgeAtFault) {
			f.NoFix = err.Error()
		}
	}
}

// mayMend reports whether the check has asked for a finding, and its rule has a proposer.
func (m *Mender) mayMend(f finding.Finding) bool {
	isAsked := func(r *check.Rule) bool { return r.ID == f.Rule || r.ID == familyOf(f.Rule) }
	return proposerOf(f.Rule) != nil && f.Package != "" && f.Fix == nil && slices.ContainsFunc(m.input.Rules, isAsked)
}

// Wanted reports whether a Plan takes a finding's fix. A warning is no reason to change a graph, unless its rule was named.
func (m *Mender) Wanted(f finding.Finding) bool {
	return f.Severity == finding.Error || m.input.Names(f.Rule)
}

// mostDrafts bounds how many edges are tried for one finding.
const mostDrafts = 10

// mend returns the state in which a finding is gone, or why there is no safe way there.
func (s *state) mend(f finding.Finding) (*state, error) {
	banned := map[link]bool{}
	var firstObjection error
	for range mostDrafts {
		d := newDraft(s, banned)
		if err := proposerOf(f.Rule)(d, f); err != nil {
			return nil, cmp.Or(firstObjection, err)
		}
		next := d.state()
		if next == s {
			return nil, cmp.Or(firstObjection, d.refusal, errNoEdgeAtFault)
		}
		if next.textErr() != nil {
			return nil, next.textErr()
		}
		objection := d.objection(f)
		if objection == nil && next.has(f) {
			return nil, cmp.Or(firstObjection, d.refusal, errors.New("the edges that could be added would not remove it"))
		}
		if objection == nil {
			return next, nil
		}
		firstObjection = cmp.Or(firstObjection, error(objection))
		if !d.ban(objection.jumps) {
			break
		}
	}
	return nil, firstObjection
}
