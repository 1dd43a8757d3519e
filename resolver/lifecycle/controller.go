package lifecycle

import "github.com/olmsim/olmsim/resolver/solve"

// A controller is what one generation of OLM does with a cluster. The Engine's methods of the
// same names have the contracts.
type controller interface {
	observe(s *State, namespaces []string)
	// next fills in a round that has only its Request.
	next(s *State, ns *Namespace, round *Round)
	install(s *State, namespace string, changes []solve.Pick) (failed []CSV)
	reconcile(s *State, namespace string)
	// clusterUpgraded moves on what the cluster's new version bears on.
	clusterUpgraded(s *State)
}

// A subscriptionController is OLM v0.
type subscriptionController struct{ *Engine }

func (e *Engine) controller(s *State) controller {
	if s.OLM.UsesExtensions() {
		return extensionController{e}
	}
	return subscriptionController{e}
}
