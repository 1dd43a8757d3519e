package lifecycle

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Observe completes some namespaces that were read from a cluster, or described by a person.
//
// Each CSV comes with the cause that the evidence gives as its Defect, and with the Needs that the
// evidence says are unmet. Where the rest of the state implies that cause, it is followed from then
// on. Where the state implies a fault that the CSV was seen to get past, the evidence wins.
func (e *Engine) Observe(s *State, namespaces ...string) {
	for _, name := range namespaces {
		e.assumeInstalledCRDs(s, s.Namespace(name))
	}
	e.controller(s).observe(s, namespaces)
}

func (e subscriptionController) observe(s *State, namespaces []string) {
	for _, name := range namespaces {
		ns := s.Edit(name)
		for i := range ns.CSVs {
			e.observeCSV(s, ns, &ns.CSVs[i])
		}
	}
	for _, name := range namespaces {
		e.reconcileNamespace(s, name)
	}
}

func (e *Engine) assumeInstalledCRDs(s *State, ns *Namespace) {
	home := func(b *catalog.Bundle) *catalog.Package {
		if sub := ns.Subscription(b.Package); sub != nil {
			return e.Package(sub.Catalog, b.Package)
		}
		if extension := ns.Extension(b.Package); extension != nil {
			for _, listing := range e.Listings(solve.SelectionV1(extension.Extension.Extension)) {
				return listing.Package
			}
		}
		return nil
	}
	for _, b := range ns.Bundles() {
		if csv := ns.CSV(b.Name); csv == nil || !csv.Defect.Cause.OfPlan() {
			e.assumeCRDs(s, b, home(b))
		}
	}
}

func (e *Engine) observeCSV(s *State, ns *Namespace, csv *CSV) {
	seen := csv.Defect
	needs := e.needsOf(s, ns, csv.Bundle)
	e.describe(csv)

	// OLM has checked the requirements of a CSV that is past Pending, or that lists some as unmet.
	pastPending := csv.Running() ||
		csv.Phase == v1alpha1.CSVPhaseInstallReady || csv.Phase == v1alpha1.CSVPhaseInstalling ||
		SelectorChanged <= seen.Cause && seen.Cause <= PodUnavailable
	if pastPending || len(csv.Needs) > 0 {
		needs = group.Filter(needs, func(need Need) bool { return s.serves(ns, need) })
	}
	csv.Needs = append(needs, csv.Needs...)

	var implied []Cause
	for _, fault := range e.impliedFaults(s, ns, csv) {
		passed := pastPending && fault.Cause != PredecessorNotRunning ||
			fault.Cause.OfGroup() && fault.Cause < seen.Cause && seen.Cause < UnderWay
		if passed {
			csv.Excused = append(csv.Excused, fault.Cause)
		} else {
			implied = append(implied, fault.Cause)
		}
	}

	vague := seen.Cause == UnderWay || seen.Cause == Unexplained
	switch predicted := e.predictedDefect(s, ns, csv); {
	case predicted.Cause != NoCause && (vague || slices.Contains(implied, seen.Cause) || predicted.Cause == seen.Cause):
		csv.Defect = predicted
	case seen.Cause == ConfigInvalid && predicted.Cause == InstallFailed: // The bundle is invalid without any spec.config.
		csv.Defect = predicted
	case slices.Contains(implied, seen.Cause), vague && len(implied) > 0:
		csv.Defect = Fault{}
	}
	if csv.Defect.Outside() && csv.Defect.Cause != LeftoverConversion { // The state of the CRD tells of that one.
		ns.Hindrances = append(slices.Clip(ns.Hindrances), Hindrance{Package: csv.Bundle.Package, Fault: csv.Defect})
	}

	// The phase and the message stay as they were seen, for as long as the cause does.
	if faults := e.faultsOf(s, ns, csv); len(faults) > 0 {
		csv.Fault = faults[0]
		if vague || csv.Fault.Cause == seen.Cause {
			csv.Fault.Message = seen.Message
		}
	}
}

// predictedDefect returns what the manifests and the cluster say is wrong with a CSV that has not succeeded.
func (e *Engine) predictedDefect(s *State, ns *Namespace, csv *CSV) Fault {
	if csv.Running() {
		return Fault{}
	}
	pick := solve.Pick{Bundle: csv.Bundle}
	if old := ns.CSV(csv.Replaces); old != nil {
		pick.From = old.Bundle
	}
	if csv.Defect.Cause == PlanFailed || csv.Defect.Cause == Unexplained {
		if fault := e.applyManifests(s.Clone(), ns, []solve.Pick{pick}); fault.Cause != NoCause {
			return fault
		}
	}
	return e.defectOf(pick.From, pick.Bundle)
}
