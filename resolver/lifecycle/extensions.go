package lifecycle

import (
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/solve"
)

// An extensionController is OLM v1.
type extensionController struct{ *Engine }

// next lets each extension stand alone.
func (e extensionController) next(_ *State, ns *Namespace, round *Round) {
	round.Step = e.Step(round.Request)
	changes := round.Changes()
	if !round.Satisfiable {
		round.Halt = Unsatisfiable
		for _, each := range round.Request.Extensions {
			alone := round.Request
			alone.Extensions = []solve.Extension{each}
			changes = append(changes, e.Step(alone).Changes()...)
		}
	}
	round.Installs = group.Filter(changes, func(p solve.Pick) bool {
		failed := ns.Extension(p.Bundle.Package).Failed
		return failed == nil || failed.Bundle != p.Bundle
	})
}

// install leaves the bundle before one that fails.
func (e extensionController) install(s *State, namespace string, changes []solve.Pick) (failed []CSV) {
	ns := s.Edit(namespace)
	for _, p := range changes {
		extension := ns.Extension(p.Bundle.Package)
		fault := e.refusalV1(s, ns, p)
		if fault.Cause == NoCause {
			extension.Installed, extension.Failed = p.Bundle, nil
			continue
		}
		extension.Failed = &CSV{Bundle: p.Bundle, Phase: v1alpha1.CSVPhaseFailed, Fault: fault}
		failed = append(failed, *extension.Failed)
	}
	return failed
}

// observe has nothing to read: an extension's status is not modelled.
func (extensionController) observe(*State, []string) {}

// reconcile has nothing to move on: an install succeeds or fails at once.
func (extensionController) reconcile(*State, string) {}

// clusterUpgraded forgets the failures, since OLM v1 keeps trying.
func (extensionController) clusterUpgraded(s *State) {
	for _, each := range s.Namespaces {
		ns := s.Edit(each.Name)
		for i := range ns.Extensions {
			ns.Extensions[i].Failed = nil
		}
	}
}
