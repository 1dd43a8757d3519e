package plan

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Stay is an operator on one cluster version.
type Stay struct {
	// Bundles are those that it runs there, in order. Marks has one for each.
	Bundles []*catalog.Bundle
	Marks   []Mark
	// Status is the least that can be said for the one that it arrives with and the one that it ends
	// with, and Basis is what that rests on.
	Status Status
	Basis  string
}

// Status is how much is known of an operator on a cluster.
type Status string

// The statuses.
const (
	Declared     Status = "declared"   // each bundle, or its maker, says that it runs on this version
	Undeclared   Status = "undeclared" // nothing is known against it, and nothing that is declared covers this version
	Blocked      Status = "blocked"
	NotInstalled Status = "not-installed"
)

// Mark is what is known of one bundle on one cluster version.
type Mark string

// The marks.
const (
	Supported     Mark = "supported"      // its maker's lifecycle lists this version
	WithinLimits  Mark = "within-limits"  // what it declares covers this version
	AboveMinimum  Mark = "above-minimum"  // it declares only what an older version meets too
	NoLimits      Mark = "no-limits"      // it declares nothing
	Unsupported   Mark = "unsupported"    // it fits, and its maker's lifecycle lists only other versions
	PassedThrough Mark = "passed-through" // it is above its olm.maxOpenShiftVersion, and the plan goes on from it
	Unfit         Mark = "unfit"          // it does not fit, or blocks the upgrade to this version
)

// marksInOrder has the best first.
var marksInOrder = []Mark{Supported, WithinLimits, AboveMinimum, NoLimits, Unsupported, PassedThrough, Unfit}

func (m Mark) status() Status {
	switch m {
	case Supported, WithinLimits:
		return Declared
	case Unfit:
		return Blocked
	}
	return Undeclared
}

func (w *writer) stays(t *search.Track, bundleAt func(*search.Moment) *catalog.Bundle) []Stay {
	var stays []Stay
	for stage, moments := range t.ByStage() {
		bundles := slices.DeleteFunc(slices.Compact(group.Map(moments, bundleAt)), func(b *catalog.Bundle) bool { return b == nil })
		stays = append(stays, w.stay(t.Namespace, stage, bundles))
	}
	if end := t.Last(); end.Stage+1 < len(w.Stages) && bundleAt(end) != nil {
		b := bundleAt(end)
		stay := w.stay(t.Namespace, end.Stage+1, []*catalog.Bundle{b})
		if reason, blocks := w.Blocks(t.Namespace, end.Stage, b); blocks {
			stay.Marks[0], stay.Status, stay.Basis = Unfit, Blocked, b.Name+" "+reason.Message
		}
		stays = append(stays, stay)
	}
	return stays
}

func (w *writer) stay(namespace string, stage int, bundles []*catalog.Bundle) Stay {
	stay, worst := Stay{Bundles: bundles, Status: NotInstalled}, -1
	for i, b := range bundles {
		passing := i+1 < len(bundles) && (i > 0 || stage == 0)
		mark, predicate := w.mark(namespace, stage, b, passing)
		stay.Marks = append(stay.Marks, mark)
		if rank := slices.Index(marksInOrder, mark); rank >= worst && (!passing || mark == Unfit) {
			stay.Status, stay.Basis, worst = mark.status(), b.Name+" "+predicate, rank
		}
	}
	return stay
}

// mark returns a bundle's mark, and what that rests on as a predicate.
func (w *writer) mark(namespace string, stage int, b *catalog.Bundle, passing bool) (Mark, string) {
	on := w.Cluster(namespace, stage)
	reasons, support := w.Unfit(namespace, stage, b), w.Support.Of(b, on)
	switch limits := on.Limits(b); {
	case passing && solve.OnlyAboveLimit(cluster.Fit{Reasons: reasons}):
		return PassedThrough, reasons[0].Message
	case len(reasons) > 0:
		return Unfit, reasons[0].Message
	case support.Supported:
		return Supported, "is supported on " + on.String() + ", by its maker's lifecycle"
	case support.Unsupported():
		return Unsupported, "is supported only on OpenShift " + phrase.And(support.OpenShift) + ", by its maker's lifecycle"
	case len(limits) == 0 || on.Minor() == "":
		return NoLimits, "declares no limit"
	case covers(b, on):
		return WithinLimits, "declares " + phrase.And(limits)
	default:
		return AboveMinimum, fmt.Sprintf("declares only %s, which says nothing of %s", phrase.And(limits), on)
	}
}

// covers reports whether a bundle that fits a cluster has a limit at or above that version.
// A minimum counts only for the very minor that it names.
func covers(b *catalog.Bundle, on *cluster.Cluster) bool {
	if least, _ := b.MinKube(); least != nil && least.Major == 1 && int(least.Minor) == on.KubeMinor() {
		return true
	}
	limit, _ := b.MaxOpenShift()
	versions, _ := b.OpenShiftRange()
	return on.IsOpenShift() && (limit != nil || versions != nil && (versions.Last != nil || versions.First.String() == on.Minor()))
}
