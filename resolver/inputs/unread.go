package inputs

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
)

// leftOutf tells of input that is left out by design.
func (r *Reader) leftOutf(format string, args ...any) {
	r.listener.Unread(unread.Part{Effect: unread.Minor, Message: fmt.Sprintf(format, args...)})
}

// tellOfOtherGeneration tells of the operators of a cluster that runs both generations of OLM. A question is about one.
func (r *Reader) tellOfOtherGeneration(p *cluster.Profile) {
	for _, other := range olm.All() {
		if other != r.OLM && bind.LeavesOut(p, r.OLM) {
			r.leftOutf("the profile's %ss belong to OLM %s, and are left out; ask again with --olm %[2]s", other.Words().Asker, other)
		}
	}
}

// tellOfRepository tells what has been found under its roots, and what is left out.
func (r *Reader) tellOfRepository(found source.Repository) {
	r.note(found.Summary)
	r.listener.Unread(found.Unread...)
}

// tellOf tells what an answer from some catalogs does not rest on, and what else is amiss in them.
func (r *Reader) tellOf(catalogs ...*catalog.Catalog) {
	const mostWarnings = 20
	isUnread := func(f catalog.Fault) bool { return f.Kind == catalog.FaultDubious || f.Kind == catalog.FaultNoContent }
	for _, c := range catalogs {
		r.listener.Unread(c.NotRead()...)
		others := slices.DeleteFunc(slices.Clone(c.Warnings), isUnread)
		for _, fault := range others[:min(len(others), mostWarnings)] {
			r.warnf("%v", fault)
		}
		if len(others) > mostWarnings {
			r.warnf("and %d more in catalog %s", len(others)-mostWarnings, c.Name)
		}
	}
}

// tellOfUnchecked tells what a check leaves unread. The faults that its findings will have are not among that.
func (r *Reader) tellOfUnchecked(in check.Input) {
	judgesFiles := slices.ContainsFunc(in.Rules, (*check.Rule).JudgesFiles)
	tellOfFaults := func(faults []catalog.Fault, inScope bool) {
		for _, f := range faults {
			switch {
			case inScope && judgesFiles:
			case inScope && f.Kind == catalog.FaultUnreadable:
				r.listener.Unread(f.Unread(unread.Decisive))
			case !inScope || f.Kind == catalog.FaultInvalid:
				r.listener.Unread(f.Unread(unread.Refused))
			}
		}
	}
	for _, t := range in.Targets {
		for _, c := range t.Catalogs {
			r.listener.Unread(c.PassedOver()...)
			tellOfFaults(c.Faults, true)
			for _, pkg := range c.Packages {
				tellOfFaults(pkg.Faults, len(in.Packages) == 0 || slices.Contains(in.Packages, pkg.Name))
			}
		}
		for _, c := range t.With {
			if !t.Standalone { // Its providers are checked themselves.
				r.listener.Unread(slices.Concat(c.Refusals(), c.PassedOver())...)
			}
		}
	}
}
