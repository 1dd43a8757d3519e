package advice

// OLM copies a CSV into each namespace that its operator watches, unless that has a CSV of the same
// name. So a copy can appear as soon as a remedy has let OLM delete one, and OLM takes it for the
// predecessor of any CSV whose spec.replaces names it.

import (
	"slices"

	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// replacesCopy reports whether a CSV, which may be nil, names a copy in its spec.replaces.
func replacesCopy(s *lifecycle.State, ns *lifecycle.Namespace, csv *lifecycle.CSV) bool {
	if csv == nil {
		return false
	}
	_, copied := s.CopiedFrom(ns, csv.Replaces)
	return copied
}

// unlinkCopies returns the edits that must follow some others, which have led to the state after, and applies them to that.
func (a *Adviser) unlinkCopies(after *lifecycle.State, edits []Edit) []Edit {
	var unlinks []Edit
	was, ns := a.start.Namespace, after.Namespace(a.namespace())
	for _, csv := range ns.CSVs {
		sub := ns.SubscriptionOf(csv.Name())
		if csv.Running() && sub != nil && !sub.Typed && was.CSV(csv.Replaces) != nil && replacesCopy(after, ns, &csv) {
			unlink := RemoveReplaces{CSV: csv.Name(), Afterwards: true}
			unlink.apply(target{Engine: a.start.Engine, state: after, namespace: a.namespace()})
			unlinks = append(unlinks, unlink)
		}
	}
	if ns.CatalogsLoaded() {
		return unlinks
	}
	// Only the CSV that is deleted tells what a release replaces when it is installed afresh.
	for _, edit := range edits {
		if sub, b := reinstalls(edit); b != nil && !sub.Typed && replacesCopy(after, ns, was.CSV(b.Name)) {
			unlinks = append(unlinks, RemoveReplaces{CSV: b.Name, Afterwards: true})
		}
	}
	return unlinks
}

// holdsBackCopy reports whether a way leaves a plan unapproved whose CSV is there as a copy.
// That holds nothing back: the Subscription names the CSV at once, and takes the copy for its install.
func (w way) holdsBackCopy(namespace string) bool {
	if w.Hold == nil || !w.state.OLM.CreatesCSVs() {
		return false
	}
	_, copied := w.state.CopiedFrom(w.state.Namespace(namespace), w.Hold.Bundle.Name)
	return copied
}

// holdsCopyOf reports whether a namespace holds a copy of any CSV of a package.
func holdsCopyOf(s *lifecycle.State, namespace, pkg string) bool {
	ns := s.Namespace(namespace)
	return slices.ContainsFunc(s.Namespaces, func(other *lifecycle.Namespace) bool {
		return slices.ContainsFunc(other.CSVs, func(csv lifecycle.CSV) bool {
			if csv.Bundle.Package != pkg {
				return false
			}
			_, copied := s.CopiedFrom(ns, csv.Name())
			return copied
		})
	})
}
