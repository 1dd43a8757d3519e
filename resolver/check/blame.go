package check

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
)

// An identity is the same for an observation of one rule and target before and after a change.
type identity struct {
	pkg, channel, bundle, from, cluster, cause, detail string
}

func (o *observation) identity() identity {
	id := identity{o.pkg, o.channel, catalog.NameOf(o.bundle), catalog.NameOf(o.from), o.cluster.String(), o.cause, o.detail}
	if o.lasting {
		id.channel, id.bundle = "", ""
	}
	return id
}

// identityAnywhere is the same on every cluster version.
func (o *observation) identityAnywhere() identity {
	id := o.identity()
	id.cluster = ""
	return id
}

// markUncaused marks the observations of one rule and target that the change has not caused: those that
// the base has, and those that a package brings along to a cluster version where it was not checked before.
func (w *worker) markUncaused(found []*observation, j job, t *target, library *library) {
	rule := found[0].rule
	if t.before != nil {
		inBase := w.observeBefore(rule, j, t.before, library)
		markExisting(found, inBase, (*observation).identity)
		onNewCluster := group.Filter(found, func(o *observation) bool { return t.before.lacksVersionOf(o.cluster, t) })
		markExisting(onNewCluster, inBase, (*observation).identityAnywhere)
	}
	if origin := w.copiedFrom(t, j.pkg); origin != nil && !j.wholeCatalog {
		markExisting(found, w.observeBefore(rule, j, origin, library), (*observation).identityAnywhere)
	}
}

// lacksVersionOf reports whether a cluster is one of another target's, at a version that this one does not have.
func (t *target) lacksVersionOf(on *cluster.Cluster, other *target) bool {
	isSame := func(own *cluster.Cluster) bool { return own.Minor() == on.Minor() }
	return on != nil && slices.Contains(other.Clusters, on) && !slices.ContainsFunc(t.Clusters, isSame)
}

// copiedFrom returns, for a package that is new to the catalog of its cluster version, the nearest
// version that had it in the base. An earlier one comes first. It returns nil for any other package.
func (d *driver) copiedFrom(t *target, name string) *target {
	i := slices.Index(d.series, t)
	if i < 0 || t.base == nil {
		return nil
	}
	added := listings(t.Catalogs, name)
	if t.before != nil {
		added = slices.DeleteFunc(added, func(pkg listing) bool { return t.before.hasLike(pkg) })
	}
	earlier := slices.Clone(d.series[:i])
	slices.Reverse(earlier)
	for _, other := range slices.Concat(earlier, d.series[i+1:]) {
		if other.before != nil && slices.ContainsFunc(added, other.before.hasLike) {
			return other.before
		}
	}
	return nil
}

// hasLike reports whether a target has a package in the same form: committed, or yet to be rendered.
func (t *target) hasLike(pkg listing) bool { return len(t.alike(pkg)) > 0 }

// observeBefore returns what a rule said before the change. If the configuration was another, it
// leaves out what that did not report, or not as strictly.
func (w *worker) observeBefore(rule *Rule, j job, before *target, library *library) []*observation {
	if w.earlier == nil {
		return w.observe(rule, j, before, library)
	}
	if !w.earlier.runs(rule) {
		return nil
	}
	return slices.DeleteFunc(w.earlier.observe(rule, j, before, library), func(o *observation) bool {
		was, is := w.earlier.severityOf(o), w.severityOf(o)
		failsOnlyNow := is >= cmp.Or(w.FailOn, finding.Error) && was < cmp.Or(w.earlier.FailOn, finding.Error)
		return was < is || failsOnlyNow || slices.ContainsFunc(w.earlier.Suppressions, o.suppressedBy)
	})
}

// severityOf returns that of an observation under the configuration.
func (d *driver) severityOf(o *observation) finding.Severity {
	return cmp.Or(d.Severities[o.rule.ID], o.severity)
}

// markExisting marks what the base has too, at least as severely. A fault that only a template had
// becomes new when it reaches the catalog.
func markExisting(observations, inBase []*observation, identify func(*observation) identity) {
	type key struct {
		identity
		templateOnly bool
	}
	before := map[key]finding.Severity{}
	for _, o := range inBase {
		id := identify(o)
		// A bundle that is no longer a head is reported without a channel.
		for _, id.channel = range []string{id.channel, ""} {
			for _, k := range []key{{id, o.templateOnly}, {id, true}} {
				before[k] = max(before[k], o.severity)
			}
		}
	}
	for _, o := range observations {
		o.existing = o.existing || before[key{identify(o), o.templateOnly}] >= o.severity
	}
}

// findBefore returns the target that checked the cluster versions of another, or nil.
func (d *driver) findBefore(now *target) *target {
	others := group.Filter(d.targets, func(t *target) bool { return !t.Standalone })
	for _, t := range others {
		isChecked := func(on *cluster.Cluster) bool { return !t.lacksVersionOf(on, now) }
		if !now.hasVersion() || !t.hasVersion() || slices.ContainsFunc(now.Clusters, isChecked) {
			return t
		}
	}
	return nil
}
