package graph

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/plan/search"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// A builder builds the channels of one package on one cluster.
type builder struct {
	Options
	solver  *solve.Solver
	catalog string
	pkg     *catalog.Package
	// start is the bundle that Options.From names, or nil.
	start *catalog.Bundle

	routes *index.Router
	// releaseRoutes take no pre-release.
	releaseRoutes *index.Router
	outcomes      map[subscription]outcomes
	// library lasts only as long as the work on the package. refusals has the answers of refuses.
	library  fit.Library
	refusals memo.Map[subscription, bool]
	// reasons has the obstacles of each bundle that has been judged.
	reasons map[*catalog.Bundle][]cluster.Reason
}

// A subscription has nothing installed if it is fresh.
type subscription struct {
	channel   *catalog.Channel
	installed *catalog.Bundle
}

// An outcome is what one resolution does to a subscription.
type outcome struct {
	// to is nil where it gets nothing, or keeps what it has.
	to    *catalog.Bundle
	unfit []solve.Pick
	// withManifests is set where the manifests of one of the changes were loaded.
	withManifests bool
}

// outcomes has ours, which is under the behaviour that was asked for, and that of stock OLM.
type outcomes struct{ ours, stock outcome }

func newBuilder(options Options, solver *solve.Solver, catalogName string, pkg *catalog.Package) *builder {
	b := &builder{Options: options, solver: solver, catalog: catalogName, pkg: pkg}
	b.outcomes = map[subscription]outcomes{}
	b.reasons = map[*catalog.Bundle][]cluster.Reason{}
	b.routes = index.NewRouter(pkg, b.safeUpgrade)
	b.releaseRoutes = index.NewRouter(pkg, b.safeUpgradeToRelease)
	b.routes.BlockerAfter, b.releaseRoutes.BlockerAfter = b.blockerAfter, b.blockerAfter
	return b
}

// order returns a channel as the generation of OLM in question ranks it.
func (b *builder) order(c *catalog.Channel) *index.Order {
	return b.solver.Order(b.pkg, c, b.OLM)
}

// step resolves a namespace that holds only one subscription.
func (b *builder) step(s subscription, stock bool, generation olm.Generation) solve.Step {
	return b.solver.Step(b.request(s, stock, generation))
}

func (b *builder) request(s subscription, stock bool, generation olm.Generation) solve.Request {
	req := solve.Request{Cluster: b.Cluster, Stock: stock, OLM: generation}
	if generation.UsesExtensions() {
		e := cluster.Extension{Package: b.pkg.Name, Channels: []string{s.channel.Name}, Catalogs: []string{b.catalog}}
		req.Extensions = []solve.Extension{{Extension: e, Installed: s.installed}}
	} else {
		sub := cluster.Subscription{Package: b.pkg.Name, Channel: s.channel.Name, Catalog: b.catalog}
		req.Subscriptions = []solve.Subscription{{Subscription: sub, Installed: s.installed}}
	}
	return req
}

func (b *builder) outcomeOf(step solve.Step) outcome {
	o := outcome{unfit: step.Unfit()}
	o.withManifests = slices.ContainsFunc(step.Picks, func(p solve.Pick) bool { return p.Action != solve.Keep && fit.HasManifests(p.Bundle) })
	if pick := step.Pick(b.pkg.Name); pick != nil && pick.Action != solve.Keep {
		o.to = pick.Bundle
	}
	return o
}

// resolve returns what happens to a subscription.
func (b *builder) resolve(s subscription) outcomes {
	if known, ok := b.outcomes[s]; ok {
		return known
	}
	return b.resolveAfter(s, b.step(s, true, b.OLM))
}

// resolveAfter is resolve, given stock OLM's answer.
func (b *builder) resolveAfter(s subscription, stock solve.Step) outcomes {
	found := outcomes{stock: b.outcomeOf(stock)}
	found.ours = found.stock
	if !b.Stock && b.Cluster != nil {
		found.ours = b.outcomeOf(b.step(s, false, b.OLM))
	}
	b.outcomes[s] = found

	// To be installed without harm shows that nothing in the catalogs is an obstacle to a bundle.
	if to := found.ours.to; to != nil && len(found.ours.unfit) == 0 && !b.OLM.RefusesAfterChoosing() {
		b.reasons[to] = b.solver.Fit(b.Cluster, to).Reasons
	}
	return found
}

// safeUpgrade returns the upgrade that a real cluster can take, or nil.
func (b *builder) safeUpgrade(channel *catalog.Channel, installed *catalog.Bundle) *catalog.Bundle {
	if to := b.fittingUpgrade(channel, installed); to != nil && !b.refuses(subscription{channel, installed}) {
		return to
	}
	return nil
}

// hindrance returns why safeUpgrade lacks the upgrade that the resolver picks for a subscription.
func (b *builder) hindrance(s subscription) Hindrance {
	found := b.resolve(s)
	switch {
	case b.safeUpgrade(s.channel, s.installed) != nil:
		return 0
	case b.fittingUpgrade(s.channel, s.installed) != nil:
		return Refused
	case !b.OLM.PinsByVersion() && found.ours.to != found.stock.to:
		return NotOffered
	}
	return CannotRun
}

// judgeNext sets what a real cluster makes of a node's next move.
func (b *builder) judgeNext(channel *catalog.Channel, n *Node) {
	if n.Next.To == nil {
		return
	}
	if n.Next.Hindrance = b.hindrance(subscription{channel, n.Entry.Bundle}); n.Next.Hindrance == 0 {
		n.Next.Blocker = b.blockerAfter(channel, n.Entry.Bundle)
	}
}

// refuses reports whether a plan would stop before an upgrade that fits the cluster, for what its manifests hold.
func (b *builder) refuses(s subscription) bool {
	return b.resolve(s).ours.withManifests && b.refusals.Get(s, func() bool {
		req := b.request(s, b.Stock, b.OLM)
		return search.Refuses(&lifecycle.Engine{Solver: b.solver, Library: &b.library}, req, b.solver.Step(req).Changes())
	})
}

// fittingUpgrade returns the upgrade that fits the cluster, or nil. Under OLM v0 that is the one
// which stock OLM offers, if it can run. Under v1 a version can be pinned, so it is the best that can run.
func (b *builder) fittingUpgrade(channel *catalog.Channel, installed *catalog.Bundle) *catalog.Bundle {
	if b.order(channel).WayOut(installed) == nil {
		return nil
	}
	s := subscription{channel, installed}
	found, known := b.outcomes[s]
	if !known {
		stock := b.step(s, true, b.OLM)
		if offer := stock.Pick(b.pkg.Name); !b.OLM.RefusesAfterChoosing() && (offer == nil || len(offer.Fit.Reasons) > 0) {
			return nil // It would take long to go through all else that a skipRange allows, and OLM offers none of it.
		}
		found = b.resolveAfter(s, stock)
	}
	to := found.ours.to
	switch {
	case to == nil || len(found.ours.unfit) > 0:
		return nil
	case b.OLM.RefusesAfterChoosing() && len(wording.ObstaclesV1(to, b.Cluster)) > 0:
		return nil
	case !b.OLM.PinsByVersion() && to != found.stock.to:
		return nil
	}
	return to
}

func (b *builder) safeUpgradeToRelease(channel *catalog.Channel, installed *catalog.Bundle) *catalog.Bundle {
	if to := b.safeUpgrade(channel, installed); to != nil && !isPreRelease(to) {
		return to
	}
	return nil
}

func isPreRelease(b *catalog.Bundle) bool { return len(b.Version.Pre) > 0 }

// blockerAfter looks past an upgrade that only runs with an older dependency than stock OLM picks. The
// dependency then has a Subscription, and its own upgrade is in every later InstallPlan of the namespace.
// It returns that upgrade if it cannot run.
func (b *builder) blockerAfter(channel *catalog.Channel, installed *catalog.Bundle) *catalog.Bundle {
	s := subscription{channel, installed}
	if !b.OLM.InstallsDependencies() || len(b.resolve(s).stock.unfit) == 0 {
		return nil
	}
	next := solve.Request{Cluster: b.Cluster, Stock: true}
	for _, pick := range b.step(s, false, olm.V0).Picks {
		sub := cluster.Subscription{Package: pick.Bundle.Package, Channel: pick.Channel, Catalog: pick.Catalog}
		next.Subscriptions = append(next.Subscriptions, solve.Subscription{Subscription: sub, Installed: pick.Bundle})
	}
	for _, pick := range b.solver.Step(next).Unfit() {
		if pick.Action == solve.Upgrade && pick.Bundle.Package != b.pkg.Name {
			return pick.Bundle
		}
	}
	return nil
}

// obstacles returns why a bundle of a channel cannot be installed.
func (b *builder) obstacles(channel *catalog.Channel, e *catalog.Entry) []cluster.Reason {
	if b.OLM.RefusesAfterChoosing() {
		return wording.ObstaclesV1(e.Bundle, b.Cluster)
	}
	sameInEveryChannel := e.FaultAsStartingCSV() == nil
	if known, ok := b.reasons[e.Bundle]; ok && sameInEveryChannel {
		return known
	}
	found := wording.Obstacles(b.solver.Obstacles(b.catalog, channel.Name, e.Bundle, b.Cluster), b.solver.Catalogs)
	if sameInEveryChannel {
		b.reasons[e.Bundle] = found
	}
	return found
}

func (b *builder) brokenReasons() []cluster.Reason {
	return []cluster.Reason{{Code: wording.InvalidCatalog, Message: "is in a broken package: " + b.pkg.Faults[0].Error()}}
}
