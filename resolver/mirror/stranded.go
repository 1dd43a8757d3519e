package mirror

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/plan"
)

// A standing is where an operator has got to on the mirror.
type standing struct {
	// bundle is nil if it is not installed, and channel is empty for a Subscription that names none.
	bundle  *catalog.Bundle
	channel string
}

func changesChannel(op *plan.Operator) func(plan.Step) bool {
	return func(s plan.Step) bool {
		return s.Kind == plan.ChannelChange && s.Namespace == op.Namespace && s.Name == op.Package
	}
}

// standingOf returns that at the end of a stage. A change of channel that only the mirror makes
// necessary is not made: the operator is judged where it was before.
func (t trial) standingOf(op *plan.Operator, stage int) standing {
	isChange, changesAnyway := changesChannel(op), slices.ContainsFunc(t.Plan.Steps, changesChannel(op))
	var reached *catalog.Bundle
	if stays := op.Stays; len(stays) > 0 {
		reached = cmp.Or(stays[0].Bundles...)
	}
	for _, step := range t.outcome.Steps {
		switch {
		case isChange(step) && step.Stage > stage:
			return standing{bundleAt(op, stage), step.From}
		case isChange(step) && !changesAnyway:
			return standing{reached, step.From}
		}
		for _, hop := range step.Hops {
			if step.Namespace == op.Namespace && hop.Bundle.Package == op.Package {
				reached = hop.Bundle
			}
		}
	}
	return standing{bundleAt(op, stage), op.Channel}
}

// stranded returns the operators that the mirror leaves with no package, no channel, or no edge
// into their channel. That a mirror ends below the catalog's head is taken to be meant.
func (t trial) stranded() []harm {
	var harms []harm
	for _, op := range t.Plan.Operators {
		onMirror := t.operator(op)
		if onMirror == nil { // It is a dependency that is not reached.
			continue
		}
		for stage := range t.outcome.Furthest + 1 {
			at := t.standingOf(onMirror, stage)
			cause, channel := t.strandedAt(op, at, stage)
			if cause == "" {
				continue
			}
			f := finding.Finding{Rule: check.ImageSetStranded, Severity: finding.Error, Package: op.Package, Channels: []string{channel}}
			f.Message = fmt.Sprintf("%s cannot be installed: %s.", t.subject(op, op.Package, stage), cause)
			if has := at.bundle; has != nil {
				f.Bundle, f.Bundles = has.Name, []string{has.Name}
				f.Message = fmt.Sprintf("%s is stranded: %s.", t.subject(op, has.Name, stage), cause)
			}
			harms = append(harms, harm{Finding: f, namespace: op.Namespace, from: at.bundle, packages: []string{op.Package}, stage: stage})
			break
		}
	}
	return harms
}

// strandedAt says why an operator goes no further at the end of a stage, and in which channel.
// The cause is "" if it is not stranded.
func (t trial) strandedAt(op *plan.Operator, at standing, stage int) (cause, channel string) {
	for i, whole := range t.Input.Stages[stage].Catalogs {
		held := group.Filter(t.held(slot{stage, i}), func(p plan.HeldPackage) bool { return p.Name == op.Package })
		if len(held) == 0 {
			continue
		}
		used := group.Map(held[0].Channels, func(c plan.HeldChannel) string { return c.Name })
		kept := t.mirrored.Stages[stage].Catalogs[i]
		pkg := kept.Package(op.Package)
		if pkg == nil {
			return "the mirror lacks its package, so nothing in its namespace resolves", used[0]
		}
		// Only the channel that is subscribed to must be there. Any other serves as long as it has the bundle.
		lacking := group.Filter(used, func(name string) bool { return pkg.Channel(name) == nil })
		if named, _ := t.channelsOf(op); len(named) == 1 && slices.Contains(lacking, named[0]) {
			return "the mirror lacks channel " + named[0], named[0]
		}
		if len(lacking) == len(used) && pkg.Bundle(catalog.NameOf(at.bundle)) == nil {
			return "the mirror lacks channel " + used[0], used[0]
		}
		followed := group.Filter(used, func(name string) bool { return pkg.Channel(name) != nil && (at.channel == "" || at.channel == name) })
		leadsOn := func(name string) bool { return !t.order(kept, op.Package, name).Strands(at.bundle) }
		if at.bundle == nil || slices.ContainsFunc(followed, leadsOn) {
			continue
		}
		for _, name := range followed {
			order := t.order(kept, op.Package, name)
			goesOn := t.wayOut(whole, name, at.bundle) != nil && at.bundle.Name != catalog.NameOf(bundleAt(op, stage))
			isAhead := t.order(whole, op.Package, name).Entry(at.bundle.Name) != nil && catalog.CompareBundles(at.bundle, order.Head().Bundle) > 0
			if goesOn || isAhead {
				return fmt.Sprintf("of channel %s the mirror has %s, and no edge leads there from it", name, versions(order.Channel)), name
			}
		}
	}
	return "", ""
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
