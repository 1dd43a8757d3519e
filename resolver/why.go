package resolver

import (
	"context"
	"fmt"

	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/advice/why"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// Answer says why one step does or does not hold a bundle.
type Answer struct {
	Namespace   string
	Satisfiable bool
	Chosen      bool
	// Involved is set where the namespace has, asks for or gets some bundle of that package.
	Involved bool
	// Cause is the first of the causes that Lines tells of.
	Cause Cause
	// Lines is a headline and then sentences.
	Lines []string
}

// Cause sorts the answers to "why".
type Cause string

// The causes. The first three are of a chosen bundle.
const (
	CauseSubscribed    Cause = "subscribed"
	CauseRequired      Cause = "required"
	CauseInstalled     Cause = "installed"
	CauseUpgraded      Cause = "upgraded"
	CauseUnfit         Cause = "unfit"
	CauseDeprecated    Cause = "deprecated"
	CauseSkipped       Cause = "skipped"
	CauseOffChain      Cause = "off-chain"
	CauseNotRequested  Cause = "not-requested"
	CauseNoEdge        Cause = "no-edge"
	CauseOutranked     Cause = "outranked"
	CauseHeldBack      Cause = "held-back"
	CauseUnsatisfiable Cause = "unsatisfiable"
)

func causeOf(a why.Answer) Cause {
	if len(a.Facts) == 0 {
		return ""
	}
	switch a.Facts[0].Kind {
	case why.BestUpgrade, why.IsStartingCSV, why.IsHead, why.NearestTheHead:
		return CauseSubscribed
	case why.HighestV1:
		if a.Pick.Action == solve.Keep {
			return CauseInstalled
		}
		return CauseSubscribed
	case why.MeetsNeedToo, why.InstalledProvider, why.FirstProvider:
		return CauseRequired
	case why.IsOrphan, why.NoUpgrade, why.UpgradeHeld, why.NoExtensionKept:
		return CauseInstalled
	case why.Upgraded:
		return CauseUpgraded
	case why.Unfit:
		return CauseUnfit
	case why.Deprecated, why.DeprecatedV1:
		return CauseDeprecated
	case why.Skipped:
		return CauseSkipped
	case why.OffChain:
		return CauseOffChain
	case why.NoEdge, why.NoEdgeV1:
		return CauseNoEdge
	case why.MissedBySearch, why.OtherChosen, why.Outranked, why.LowerVersionV1, why.LowerPriorityV1:
		return CauseOutranked
	case why.HeldBack, why.OutsideRange:
		return CauseHeldBack
	case why.Broken, why.NothingChosen:
		return CauseUnsatisfiable
	}
	return CauseNotRequested
}

// Why explains what becomes of the bundle with the given name. With no catalog name, the bundle
// is taken from whichever catalog bears most on the request.
func (r *Resolver) Why(req Request, catalogName, name string) (Answer, error) {
	return r.WhyContext(context.Background(), req, catalogName, name)
}

// WhyContext is Why, and stops when ctx ends.
func (r *Resolver) WhyContext(ctx context.Context, req Request, catalogName, name string) (Answer, error) {
	e := r.with(ctx)
	if catalogName != "" && e.Catalog(catalogName) == nil {
		return Answer{}, bind.UnknownCatalog(e.Index, catalogName)
	}
	answer, err := interrupt.Run(func() *Answer { return askWhy(e, req, catalogName, name) })
	switch {
	case err != nil:
		return Answer{}, err
	case answer == nil:
		where := phrase.If(catalogName != "", " in catalog "+catalogName)
		return Answer{}, fmt.Errorf("unknown bundle %q%s%s", name, where, bind.NearestBundle(e.Index, name))
	}
	return *answer, nil
}

// askWhy returns nil for an unknown bundle.
func askWhy(e *lifecycle.Engine, req Request, catalogName, name string) *Answer {
	v := survey(e, req)
	subject, found := why.Find(v, catalogName, name)
	if !found {
		return nil
	}
	facts := why.Ask(v, subject)
	var failure []string
	if cause := v.Cause(); cause != nil {
		failure = wording.ProblemLines(cause)
	}
	lines := wording.Why(facts, failure)
	if facts.Chosen {
		lines = append(lines, wording.Warnings(solve.Step{Picks: []solve.Pick{*facts.Pick}}, req.Cluster, req.Phases)...)
	}
	return &Answer{
		Namespace:   req.Namespace,
		Satisfiable: v.Round.Satisfiable,
		Chosen:      facts.Chosen,
		Involved:    facts.Involved,
		Cause:       causeOf(facts),
		Lines:       lines,
	}
}
