package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/finding"
)

// revisions returns the forms that a package has had in the history of the base, newest first.
func (p *pass) revisions(h packageHistory) []catalog.Revision {
	if p.History == nil {
		return nil
	}
	return p.target.revisions.Get([2]string{h.catalog, h.was.Name}, func() []catalog.Revision { return p.History(h.catalog, h.was.Name) })
}

// restoredBundle returns the commit that had a bundle as it is again, or "". That must come before any
// that had it as the base has, or else a mistake would pass on being made a second time.
func (p *pass) restoredBundle(h packageHistory, old, b *catalog.Bundle) (commit string) {
	for _, r := range slices.Backward(p.revisions(h)) {
		pkg := r.Read()
		if pkg == nil {
			continue
		}
		switch then := pkg.Bundle(b.Name); {
		case then == nil:
		case isSameBundle(then, old):
			return ""
		case isSameBundle(then, b):
			return r.Commit
		}
	}
	return ""
}

func isSameBundle(a, b *catalog.Bundle) bool {
	return len(Differences(a, b))+len(Differences(b, a)) == 0
}

// restoredPackage returns a commit that had the whole package as it is again, or "".
// A change that takes away a release which --releases lists is no going back.
func (p *pass) restoredPackage(h packageHistory) (commit string) {
	if h.now == nil || h.now.Broken() {
		return ""
	}
	isWithdrawn := func(b *catalog.Bundle) bool { return h.now.Bundle(b.Name) == nil && p.isListed(b) }
	if slices.ContainsFunc(h.was.Bundles, isWithdrawn) {
		return ""
	}
	// To take back more than the last few changes is no revert.
	const mostUndone = 3
	revisions := p.revisions(h)
	for _, r := range revisions[:min(len(revisions), mostUndone+1)] {
		if then := r.Read(); then != nil && !then.Broken() && len(drift(then, h.now)) == 0 {
			return r.Commit
		}
	}
	return ""
}

// isListed reports whether --releases says that a bundle has been released.
func (p *pass) isListed(b *catalog.Bundle) bool {
	return slices.ContainsFunc(p.Releases, func(r Release) bool { return r.is(b) })
}

// goingBackTo makes a warning of an error about what a commit, unless that is "", had published already.
func goingBackTo(commit string, o observation) observation {
	if commit == "" {
		return o
	}
	message := o.message
	o.severity, o.cause = finding.Warning, o.cause+" restored"
	o.message = func(all summary) string {
		return fmt.Sprintf("This goes back to what commit %s had, so it harms only those who have upgraded since. %s", commit, message(all))
	}
	return o
}
