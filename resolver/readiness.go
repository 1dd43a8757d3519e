package resolver

import (
	"context"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/wording"
	"github.com/olmsim/olmsim/resolver/wording/obstacle"
)

// Verdict says whether an operator can move.
type Verdict string

// The verdicts.
const (
	CanMove    Verdict = "can-move"
	CannotMove Verdict = "cannot"
	// MayMove is for an operator of which too little is known.
	MayMove Verdict = "unknown"
	// Moved is for an operator that is a ClusterExtension already.
	Moved Verdict = "moved"
)

// The codes of the reasons that lie in the cluster's other operators, and of those that leave a doubt.
const (
	installedTwice  cluster.Code = "installed-twice"
	neededUnderV0   cluster.Code = "needed-under-v0"
	notInCatalog    cluster.Code = "not-in-catalog"
	notInstalled    cluster.Code = "extension-not-installed"
	noCSV           cluster.Code = "no-csv"
	webhooksUnknown cluster.Code = "webhooks-unknown"
)

// OperatorReadiness is the answer for one operator in one namespace.
type OperatorReadiness struct {
	Namespace, Package string
	// Bundle is the installed one, or nil.
	Bundle *catalog.Bundle
	// Verdict is for that bundle on the cluster as it is.
	Verdict Verdict
	// Reasons say why it cannot move, or what is not known.
	Reasons []cluster.Reason
	// From is the first version of the cluster, its own or a later one, on which it can move. It is nil if none is known.
	From *cluster.Cluster
	// Newer is the oldest later release that can move sooner, from the version NewerFrom. It may be nil.
	Newer     *catalog.Bundle
	NewerFrom *cluster.Cluster
	// Watches has the namespaces to which its OperatorGroup confines it. Under v1 it would watch all.
	Watches []string
	// Move is what the move takes. It is nil where the installed release cannot move on any known version.
	Move *Move
}

// Readiness says for each operator of a profile, by namespace, whether it can move from OLM v0 to OLM v1.
func Readiness(ctx context.Context, in Input) ([]OperatorReadiness, error) {
	profile, e := in.Profile, in.engine(ctx)
	requests, _, err := bind.Requests(e.Index, profile, bind.Options{Lenient: true})
	if err != nil {
		return nil, err
	}
	var operators []OperatorReadiness
	for _, req := range requests {
		operators = append(operators, operatorsIn(req)...)
	}
	// OLM v1 has no OperatorGroups, so their install modes do not count.
	here := profile.Cluster("").InGroups(nil)
	j := readinessJudge{Engine: e, operators: operators, versions: []*cluster.Cluster{here}}
	if here.IsOpenShift() {
		j.versions = append(j.versions, here.Newer(nil)...)
	}
	answers, err := interrupt.Run(func() []OperatorReadiness {
		j.state = bind.State(e, requests...)
		return group.Map(operators, j.answer)
	})
	if err != nil {
		return nil, err
	}
	for i, o := range answers {
		if groups := profile.OperatorGroupsIn(o.Namespace); len(groups) == 1 {
			answers[i].Watches = groups[0].Targets
		}
	}
	for _, x := range profile.Extensions {
		moved := OperatorReadiness{Namespace: x.Namespace, Package: x.Package, Verdict: Moved}
		if x.Installed == nil && x.Status != nil {
			moved.Verdict, moved.Reasons = doubt(notInstalled, "has an extension that has installed nothing yet; olmsim diagnose says what is left to do")
		}
		if x.Installed != nil {
			moved.Bundle = &catalog.Bundle{Name: x.Installed.Bundle, Package: x.Package}
		}
		answers = append(answers, moved)
	}
	return answers, context.Cause(ctx)
}

// operatorsIn returns one entry for each package, although it may have two Subscriptions or two CSVs.
func operatorsIn(req bind.Request) []OperatorReadiness {
	var operators []OperatorReadiness
	for _, sub := range req.Subscriptions {
		operators = append(operators, OperatorReadiness{Namespace: req.Namespace, Package: sub.Package, Bundle: sub.Installed})
	}
	for _, b := range req.Orphans {
		if b.Package != "" { // OLM's own CSV, packageserver, has none.
			operators = append(operators, OperatorReadiness{Namespace: req.Namespace, Package: b.Package, Bundle: b})
		}
	}
	byPackage := group.By(operators, func(o OperatorReadiness) string { return o.Package })
	return group.Map(byPackage, func(same []OperatorReadiness) OperatorReadiness { return same[0] })
}

type readinessJudge struct {
	*lifecycle.Engine
	state     *lifecycle.State
	operators []OperatorReadiness
	// versions has the cluster as it is and, on OpenShift, at each later minor that is known.
	versions []*cluster.Cluster
}

func (j readinessJudge) answer(o OperatorReadiness) OperatorReadiness {
	releases := slices.SortedFunc(slices.Values(j.Bundles(o.Package)), catalog.CompareBundles)
	ties := j.ties(o)
	soonest := len(j.versions)

	// OLM v1 installs the catalog's bundle, and not the CSV that is on the cluster.
	at := slices.IndexFunc(releases, func(b *catalog.Bundle) bool { return o.Bundle != nil && b.Name == o.Bundle.Name })
	switch {
	case at >= 0:
		o.Verdict, o.Reasons = j.verdictOn(releases[at], j.versions[0])
		soonest = j.firstVersionFor(releases[at])
		if o.Verdict == CannotMove {
			// Where only a doubt keeps it from moving sooner, that is worth looking into.
			if verdict, doubts := j.verdictOn(releases[at], j.versions[soonest-1]); verdict == MayMove {
				o.Reasons = append(o.Reasons, doubts...)
			}
		}
	case o.Bundle == nil:
		o.Verdict, o.Reasons = doubt(notInCatalog, "has no release installed")
	default:
		o.Verdict, o.Reasons = doubt(notInCatalog, "is in none of the catalogs given, and OLM v1 installs only from a catalog")
	}
	if len(ties) > 0 {
		if o.Verdict != CannotMove {
			o.Reasons = nil
		}
		o.Verdict, o.Reasons = CannotMove, append(o.Reasons, ties...)
		return o
	}
	if soonest < len(j.versions) {
		o.From = j.versions[soonest]
	}
	if at >= 0 && (o.From != nil || o.Verdict != CannotMove) {
		o.Move = moveOf(j.Engine, j.state, o.Namespace, releases[at])
	}
	for _, b := range releases {
		if soonest == 0 || o.Bundle != nil && catalog.CompareBundles(b, o.Bundle) <= 0 {
			continue
		}
		if first := j.firstVersionFor(b); first < soonest {
			soonest, o.Newer, o.NewerFrom = first, b, j.versions[first]
		}
	}
	return o
}

// firstVersionFor returns the index of the first version on which a bundle can move, or the number of versions.
func (j readinessJudge) firstVersionFor(b *catalog.Bundle) int {
	for i, on := range j.versions {
		if verdict, _ := j.verdictOn(b, on); verdict == CanMove {
			return i
		}
	}
	return len(j.versions)
}

// refusals returns why OLM v1 does not install a bundle, going by its manifests, on a cluster that has its CRDs.
func (j readinessJudge) refusals(b *catalog.Bundle) []cluster.Reason {
	refused := group.Filter(j.Library.Install(b, olm.V1).Obstacles, func(o fit.Obstacle) bool { return o.Fails && o.API == catalog.API{} })
	return group.Distinct(group.Map(refused, func(o fit.Obstacle) cluster.Reason {
		return cluster.Reason{Code: cluster.Code(obstacle.RuleID(o.Kind)), Message: obstacle.Predicate(o)}
	}))
}

func (j readinessJudge) verdictOn(b *catalog.Bundle, on *cluster.Cluster) (Verdict, []cluster.Reason) {
	reasons := wording.ObstaclesV1(b, on)
	if len(reasons) == 0 {
		reasons = j.refusals(b)
	}
	switch {
	case len(reasons) > 0:
		return CannotMove, reasons
	case b.CSV == nil:
		return doubt(noCSV, "has no CSV metadata in the catalog; --bundles or --pull would supply it")
	case fit.MayRefuseV1(b, on):
		return doubt(webhooksUnknown, wording.WebhooksUnknown)
	}
	return CanMove, nil
}

func doubt(code cluster.Code, message string) (Verdict, []cluster.Reason) {
	return MayMove, []cluster.Reason{{Code: code, Message: message}}
}

// ties returns what holds an operator to OLM v0 whatever its own bundle is like.
func (j readinessJudge) ties(o OperatorReadiness) []cluster.Reason {
	var elsewhere, dependents []string
	for _, other := range j.operators {
		switch {
		case other.Namespace != o.Namespace && other.Package == o.Package:
			elsewhere = append(elsewhere, other.Namespace)
		case other.Namespace == o.Namespace && other.Package != o.Package && needs(other.Bundle, o.Bundle):
			dependents = append(dependents, other.Bundle.Name)
		}
	}
	var ties []cluster.Reason
	if len(elsewhere) > 0 {
		message := fmt.Sprintf("is also installed in %s, and OLM v1 installs a package once", phrase.And(phrase.Few(elsewhere, 3)))
		ties = append(ties, cluster.Reason{Code: installedTwice, Message: message})
	}
	if len(dependents) > 0 {
		message := fmt.Sprintf("is needed by %s, and OLM v0 does not see what OLM v1 installs", phrase.And(phrase.Few(dependents, 3)))
		ties = append(ties, cluster.Reason{Code: neededUnderV0, Message: message})
	}
	return ties
}

func needs(dependent, provider *catalog.Bundle) bool {
	return dependent != nil && provider != nil &&
		slices.ContainsFunc(dependent.Requirements, func(r *catalog.Requirement) bool { return r.Passes(provider) })
}
