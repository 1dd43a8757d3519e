package mirror

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/imageset"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/plan"
)

// A trial has a cluster's two plans: on the whole catalogs, and on the mirror.
type trial struct {
	Subject
	attempt
}

// A harm is what a mirror does to one operator of a cluster, or to its upgrade.
type harm struct {
	check.Finding
	namespace string
	// packages are those to widen. Stage is where the harm shows.
	packages []string
	stage    int
}

// operator returns what becomes of an operator on the mirror, or nil.
func (t trial) operator(whole *plan.Operator) *plan.Operator {
	same := func(op *plan.Operator) bool { return op.Namespace == whole.Namespace && op.Package == whole.Package }
	if i := slices.IndexFunc(t.outcome.Operators, same); i >= 0 {
		return t.outcome.Operators[i]
	}
	return nil
}

// bundleAt returns the bundle with which an operator ends a stage, or nil.
func bundleAt(op *plan.Operator, stage int) *catalog.Bundle {
	if op == nil || stage >= len(op.Stays) || len(op.Stays[stage].Bundles) == 0 {
		return nil
	}
	bundles := op.Stays[stage].Bundles
	return bundles[len(bundles)-1]
}

func (s Subject) subject(op *plan.Operator, name string, stage int) string {
	return s.Prefix() + name + phrase.If(op.Namespace != "", " in "+op.Namespace) +
		phrase.If(len(s.Input.Stages) > 1, fmt.Sprintf(", with the catalog for %s,", s.Plan.Clusters[stage]))
}

// harms returns the operators that are stranded or, if there are none, the upgrades that are blocked.
func (t trial) harms() []harm {
	if stranded := t.stranded(); len(stranded) > 0 {
		return stranded
	}
	return t.blocked()
}

// stranded returns the operators that the mirror leaves with no package, no channel, or no edge
// into their channel. That a mirror ends below the catalog's head is taken to be meant.
func (t trial) stranded() []harm {
	var harms []harm
	for _, op := range t.Plan.Operators {
		for stage := range min(t.Plan.Furthest, t.outcome.Furthest) + 1 {
			has := bundleAt(t.operator(op), stage)
			cause, channel := t.strandedAt(op, has, stage)
			if cause == "" {
				continue
			}
			f := check.Finding{Rule: check.ImageSetStranded, Severity: check.Error, Package: op.Package, Channels: []string{channel}}
			f.Message = fmt.Sprintf("%s cannot be installed: %s.", t.subject(op, op.Package, stage), cause)
			if has != nil {
				f.Bundle, f.Bundles = has.Name, []string{has.Name}
				f.Message = fmt.Sprintf("%s is stranded: %s.", t.subject(op, has.Name, stage), cause)
			}
			harms = append(harms, harm{f, op.Namespace, []string{op.Package}, stage})
			break
		}
	}
	return harms
}

// strandedAt says why an operator that has some bundle at the end of a stage goes no further, and
// in which channel. The bundle may be nil. The cause is "" if the operator is not stranded.
func (t trial) strandedAt(op *plan.Operator, has *catalog.Bundle, stage int) (cause, channel string) {
	onMirror := t.operator(op)
	if onMirror == nil { // It is a dependency that is not reached.
		return "", ""
	}
	for i, whole := range t.Input.Stages[stage].Catalogs {
		held := group.Filter(t.held(slot{stage, i}), func(p plan.HeldPackage) bool { return p.Name == op.Package })
		if len(held) == 0 {
			continue
		}
		used := group.Map(held[0].Channels, func(c plan.HeldChannel) string { return c.Name })
		kept := t.mirrored.Stages[stage].Catalogs[i]
		pkg := kept.Package(op.Package)
		switch {
		case pkg == nil && len(t.Views[stage].Entries[i]) == 0:
			return "the set has no entry for " + cmp.Or(t.Images[stage][i], "catalog "+whole.Name), used[0]
		case pkg == nil:
			return "the mirror lacks its package, so nothing in its namespace resolves", used[0]
		}
		named, _ := t.channelsOf(op)
		// Only the channel that is subscribed to must be there. Any other serves as long as it has the bundle.
		hasNone := !slices.ContainsFunc(used, func(name string) bool { return pkg.Channel(name) != nil }) && pkg.Bundle(nameOf(has)) == nil
		for _, name := range used {
			order := t.order(kept, op.Package, name)
			if order == nil && (hasNone || slices.Equal(named, []string{name})) {
				return "the mirror lacks channel " + name, name
			} else if order == nil {
				continue
			}
			head := order.Head()
			if has == nil || head == nil || head.Name == has.Name || order.WayOut(has) != nil {
				continue
			}
			goesOn := t.wayOut(whole, name, has) != nil && has.Name != nameOf(bundleAt(op, stage))
			isAhead := t.order(whole, op.Package, name).Entry(has.Name) != nil && catalog.CompareBundles(has, head.Bundle) > 0
			if goesOn || isAhead {
				return fmt.Sprintf("of channel %s the mirror has %s, and no edge leads there from it", name, versions(order.Channel)), name
			}
		}
	}
	return "", ""
}

// channelsOf returns the channels that the cluster, as it is, names for an operator.
// It reports whether a Subscription or a ClusterExtension asks for the operator at all.
func (s Subject) channelsOf(op *plan.Operator) (channels []string, asked bool) {
	for _, r := range group.Filter(s.Input.Requests, func(r resolver.Request) bool { return r.V1 || r.Namespace == op.Namespace }) {
		for _, each := range group.Filter(r.Subscriptions, func(each resolver.Subscription) bool { return each.Package == op.Package }) {
			channels, asked = append(channels, each.Channel), true
		}
		for _, each := range group.Filter(r.Extensions, func(each resolver.Extension) bool { return each.Package == op.Package }) {
			channels, asked = append(channels, each.Channels...), true
		}
	}
	return channels, asked
}

func nameOf(b *catalog.Bundle) string {
	if b == nil {
		return ""
	}
	return b.Name
}

// versions says what a channel has, as "only 2.0.0" or "1.5.0 to 2.0.0".
func versions(c *catalog.Channel) string {
	bundles := imageset.BundlesOf(c.Entries)
	lowest, highest := slices.MinFunc(bundles, catalog.CompareBundles), slices.MaxFunc(bundles, catalog.CompareBundles)
	if lowest == highest {
		return "only " + lowest.VersionString()
	}
	return lowest.VersionString() + " to " + highest.VersionString()
}

// blocked returns the upgrades that the whole catalogs allow and the mirror does not: the cluster's
// own, or else those of operators that end short of the mirror's head.
func (t trial) blocked() []harm {
	stage := min(t.Plan.Furthest, t.outcome.Furthest)
	behind := group.Filter(t.Plan.Operators, func(op *plan.Operator) bool {
		return nameOf(bundleAt(t.operator(op), stage)) != nameOf(bundleAt(op, stage))
	})
	names := func(ops []*plan.Operator) []string {
		return group.Map(ops, func(op *plan.Operator) string { return op.Package })
	}
	f := check.Finding{Rule: check.ImageSetBlockedUpgrade, Severity: check.Error}
	if t.outcome.Furthest < t.Plan.Furthest {
		next := t.Plan.Clusters[stage+1]
		blockers := group.Filter(t.outcome.Operators, func(op *plan.Operator) bool {
			return stage+1 < len(op.Stays) && op.Stays[stage+1].Status == plan.Blocked
		})
		f.Message = fmt.Sprintf("%sThe mirror keeps the cluster from %s, which it reaches with the whole catalogs.%s", t.Prefix(), next, firstCause(t.outcome))
		if len(blockers) == 0 {
			return []harm{{f, "", names(t.Plan.Operators), stage}}
		}
		f.Package, f.Channels = blockers[0].Package, []string{blockers[0].Channel}
		return []harm{{f, blockers[0].Namespace, names(blockers), stage}}
	}

	var harms []harm
	for _, op := range behind {
		onMirror := t.operator(op)
		if onMirror == nil || op.Bundle == nil || onMirror.Head == nil || nameOf(onMirror.Bundle) == onMirror.Head.Name {
			continue
		}
		if onMirror.Bundle != nil && catalog.CompareBundles(onMirror.Bundle, op.Bundle) > 0 {
			continue
		}
		f.Package, f.Channels = op.Package, []string{onMirror.Channel}
		f.Message = fmt.Sprintf("%s gets to %s with the whole catalogs, and on the mirror %s%s.", t.subject(op, op.Package, stage), op.Bundle.VersionString(),
			cmp.Or(phrase.If(onMirror.Bundle != nil, "stops at "+nameOf(onMirror.Bundle)), "is not installed"), phrase.If(onMirror.Stop != "", ": "+onMirror.Stop))
		neighbours := group.Filter(behind, func(other *plan.Operator) bool { return other.Namespace == op.Namespace })
		harms = append(harms, harm{f, op.Namespace, names(neighbours), stage})
	}
	return harms
}
