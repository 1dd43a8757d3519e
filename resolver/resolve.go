package resolver

import (
	"context"
	"slices"
	"sync"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// Resolution is OLM's next step on a cluster.
type Resolution struct {
	// Namespaces is sorted by name, and has at least one.
	Namespaces []Result
	// Notes says what had to be assumed.
	Notes []string
	// Unread is the input that was not judged. If any is decisive, a good answer does not stand.
	Unread unread.List
}

// Result is one namespace's step, with all that a person needs to act on it.
type Result struct {
	Request bind.Request
	solve.Step
	// Varies is set where OLM's own answer was found to depend on the order, which is random, in
	// which it takes the subscriptions. Step is then one of the possible answers.
	Varies bool
	// NeedsApproval is set where a Manual subscription makes the step wait for a person.
	NeedsApproval bool
	// NoPlan is set where the step has changes, and one of Problems keeps OLM from making an InstallPlan for them.
	NoPlan bool
	Stock  Stock
	// Warnings are about the bundles of a satisfiable step.
	Warnings []string
	// Unchecked is what could not be judged about them.
	Unchecked []string

	// Problems is what is wrong in the namespace, or will be once the step is installed, the most
	// severe first.
	Problems []wording.Problem
	// Cause is the first of them if there is no step, and otherwise nil.
	Cause *wording.Problem
	// Risky is set where stock OLM does something else, or where a bundle that is picked will not run.
	Risky bool

	// Stuck is set where an upgrade has stopped halfway.
	Stuck bool
}

// Stock is what unmodified OLM does with a request.
type Stock struct {
	solve.Step
	// Differs is set where that is not the answer beside it.
	Differs bool
	// Outcome continues the sentence "Stock OLM ...". It is empty where stock OLM gives the
	// answer beside it and that can run.
	Outcome string
	// Avoid, where it differs from a satisfiable answer, says how to get an answer that runs from
	// a real cluster, or that there is no way.
	Avoid string
}

// Resolve returns the next step in each namespace, with stock OLM's beside it and with what is wrong there.
// Where there is no step, it says why, and what would give one.
func Resolve(ctx context.Context, in Input) (Resolution, error) {
	requests, notes, err := in.Requests()
	if err != nil {
		return Resolution{}, err
	}
	e := in.engine(ctx)
	return interrupt.Run(func() Resolution {
		results := group.Map(requests, func(req bind.Request) Result { return resolve(e, req) })
		return Resolution{Namespaces: results, Notes: notes, Unread: in.unread()}
	})
}

func resolve(e *lifecycle.Engine, req bind.Request) Result {
	v := survey(e, req)
	step, comparison := v.Round.Step, advice.Compare(v)
	result := Result{
		Request: req,
		Step:    step,
		Stock: Stock{
			Step:    comparison.Stock,
			Differs: comparison.Differs,
			Outcome: wording.StockOutcome(comparison),
			Avoid:   wording.Avoidance(comparison),
		},
	}

	coming := v.Coming()
	result.Risky = !comparison.Agrees() || len(coming) > 0
	problems := slices.Concat(v.Problems, coming)
	problem.Sort(problems)
	cause := v.Cause()
	if cause != nil {
		problems = append([]*problem.Problem{cause}, slices.DeleteFunc(problems, cause.Same)...)
	}
	result.Problems = describe(v, problems, comparison)

	if cause != nil {
		result.Cause, result.Stuck = &result.Problems[0], cause.Stuck()
		return result
	}
	result.Varies = e.Varies(v.Round.Request, step)
	result.NeedsApproval = v.Namespace.Manual() && len(step.Changes()) > 0
	result.NoPlan = len(step.Changes()) > 0 && (len(v.Round.Installs) == 0 || v.Round.Hindered || v.Blocked())
	result.Warnings = wording.Warnings(step, req.Cluster, req.Phases)
	changes := solve.Bundles(step.Changes())
	sketches := group.Filter(changes, func(b *catalog.Bundle) bool { return e.Library.Install(b, req.OLM).Sketchy })
	result.Unchecked = slices.Concat(req.Cluster.Unchecked(changes), wording.Sketches(sketches))
	if step.Backtracked && !step.NotRetraced && !result.Varies {
		result.Unchecked = append(result.Unchecked, wording.OtherOrders)
	}
	return result
}

// describe words problems with the advice on them. Where one steering keeps stock OLM from all the
// bundles that do not fit, they share it as their remedy.
func describe(v *problem.Survey, problems []*problem.Problem, comparison advice.Comparison) []wording.Problem {
	steering := sync.OnceValue(func() []wording.Remedy {
		if v.Round.Request.Stock {
			comparison = advice.Compare(problem.Look(v.Engine, v.State, v.Namespace.Name, false))
		}
		if comparison.Remedy == nil {
			return nil
		}
		return []wording.Remedy{wording.DescribeRemedy(*comparison.Remedy, v.Catalogs)}
	})
	adviser := advice.On(v)
	var described []wording.Problem
	for _, p := range problems {
		if !p.OfUnfit() || steering() == nil {
			described = append(described, wording.Describe(p, adviser.For(p), v.Catalogs))
			continue
		}
		unfit := wording.Describe(p, advice.Advice{}, v.Catalogs)
		unfit.Remedies = steering()
		described = append(described, unfit)
	}
	return described
}
