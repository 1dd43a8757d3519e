package resolver

import (
	"context"
	"fmt"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/advice/why"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// Explanation says what becomes of one bundle on a cluster.
type Explanation struct {
	Bundle string
	// Namespaces has those that have to do with the bundle's package, or else the first.
	Namespaces []*Answer
	// Notes says what had to be assumed.
	Notes []string
}

// Answer says why one namespace's step does or does not hold a bundle.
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

// Why explains what becomes of a bundle, which is written [CATALOG:]NAME. With no catalog, it is
// taken from whichever bears most on a namespace.
func Why(ctx context.Context, in Input, bundle string) (Explanation, error) {
	requests, notes, err := in.Requests()
	if err != nil {
		return Explanation{}, err
	}
	e := in.engine(ctx)
	catalogName, name := cluster.CutCatalog(bundle)
	if catalogName != "" && e.Catalog(catalogName) == nil {
		return Explanation{}, bind.UnknownCatalog(e.Index, catalogName)
	}
	answers, err := interrupt.Run(func() []*Answer {
		return group.Map(requests, func(req bind.Request) *Answer { return askWhy(e, req, catalogName, name) })
	})
	if err != nil {
		return Explanation{}, err
	}
	// A bundle that no catalog has is known only where it is installed.
	answers = group.Filter(answers, func(a *Answer) bool { return a != nil })
	if len(answers) == 0 {
		where := phrase.If(catalogName != "", " in catalog "+catalogName)
		return Explanation{}, fmt.Errorf("unknown bundle %q%s%s", name, where, bind.NearestBundle(e.Index, name))
	}
	involved := group.Filter(answers, func(a *Answer) bool { return a.Involved })
	if len(involved) == 0 {
		involved = answers[:1]
	}
	return Explanation{Bundle: name, Namespaces: involved, Notes: notes}, nil
}

// askWhy returns nil for an unknown bundle.
func askWhy(e *lifecycle.Engine, req bind.Request, catalogName, name string) *Answer {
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
	if causeOf(facts) == CauseNoEdge {
		lines = append(lines, waysOut(v, subject.Bundle.Package)...)
	}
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

// waysOut has the remedies for a package that is stranded, each with its losses.
func waysOut(v *problem.Survey, pkg string) []string {
	var lines []string
	for _, p := range v.Problems {
		if p.Code != problem.Stranded || p.Installed.Package != pkg {
			continue
		}
		for _, remedy := range advice.On(v).For(p).Remedies {
			lines = append(lines, "A way out: "+wording.DescribeRemedy(remedy, v.Catalogs).TextWithLosses()+".")
		}
	}
	return lines
}
