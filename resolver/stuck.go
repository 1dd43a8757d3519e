package resolver

import (
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/internal/kubectl"
)

// A failedUpgrade has left two CSVs of one package: the old one in Replacing, and a new one that
// does not succeed. The subscription refers to one of them, usually the new.
type failedUpgrade struct {
	sub      Subscription
	old, new *catalog.Bundle
}

// failedUpgrade finds one by the CSVs' phases or, where those are not known, by the newer of the
// two not fitting the cluster.
func (p *problem) failedUpgrade() (failedUpgrade, bool) {
	for _, sub := range p.Subscriptions {
		for _, orphan := range p.Orphans {
			if sub.Installed == nil || orphan.Package != sub.Package {
				continue
			}
			for _, u := range []failedUpgrade{{sub, orphan, sub.Installed}, {sub, sub.Installed, orphan}} {
				old, successor := p.Phases[u.old], p.Phases[u.new]
				replacing := old.Phase == v1alpha1.CSVPhaseReplacing && successor.Phase != v1alpha1.CSVPhaseSucceeded
				unfit := old.Phase == "" && successor.Phase == "" && Step{Picks: []Pick{{Action: Upgrade, Fit: p.Cluster.Fit(u.new)}}}.Harm() != ""
				if replacing || catalog.CompareBundles(u.new, u.old) > 0 && (successor.Failing() || unfit) {
					return u, true
				}
			}
		}
	}
	return failedUpgrade{}, false
}

func (p *problem) diagnoseStuck(u failedUpgrade) diagnosis {
	status, reasons := p.Phases[u.new], p.Cluster.Fit(u.new).Reasons
	headline := "The namespace is stuck: the upgrade of %s from %s to %s has not completed."
	state := u.new.Name + " is " + status.String()
	switch {
	case status.Phase == "":
		state = u.new.Name + " cannot succeed"
	case !status.Failing():
		headline = "The namespace is blocked until the upgrade of %s from %s to %s completes."
	}
	if len(reasons) > 0 {
		state += ": it " + reasons[0].Message
	}
	d := diagnosis{stuck: true, lines: []string{
		fmt.Sprintf(headline, u.sub.Package, u.old.VersionString(), u.new.VersionString()),
		state + ".",
		u.old.Name + " stays in Replacing, with its Deployment as it was, whatever the Subscription reports.",
		"With two CSVs of one package, nothing in the namespace can install or upgrade, not even a fixed release.",
	}}
	d.changes = p.completions(u, status, reasons)
	d.removals = []change{p.startAgain(u)}
	if status.Phase == v1alpha1.CSVPhaseFailed && len(d.changes) == 0 {
		d.hints = append(d.hints, "if the new release changes a Deployment's selector, deleting that Deployment frees it")
	}
	d.hints = append(d.hints, "deleting only one of the two CSVs is not enough; after a repair, annotate a Subscription, or other work waits up to 15 minutes")
	return d
}

// completions lists what lets the new CSV succeed, after which OLM removes the old one.
func (p *problem) completions(u failedUpgrade, status cluster.Status, reasons []cluster.Reason) []alternatives {
	complete := func(c change, on *cluster.Cluster) change {
		c.apply = func(req *Request) {
			req.Cluster, req.subscription(u.sub.Package).Installed = on, u.new
			req.Orphans = slices.DeleteFunc(req.Orphans, func(b *catalog.Bundle) bool { return b == u.old || b == u.new })
		}
		return c
	}
	only := func(code cluster.Code) bool {
		return len(reasons) > 0 && !slices.ContainsFunc(reasons, func(r cluster.Reason) bool { return r.Code != code })
	}
	var ways []alternatives
	switch {
	case u.sub.Installed != u.new: // The InstallPlan has failed, and is not tried again.
	case only(cluster.MinKubeVersion):
		var upgrades alternatives
		for _, newer := range p.Cluster.Newer([]*catalog.Bundle{u.new}) {
			if len(newer.Fit(u.new).Reasons) == 0 {
				upgrades = append(upgrades, complete(change{text: "upgrade the cluster to " + newer.Least([]*catalog.Bundle{u.new})}, newer))
			}
		}
		ways = append(ways, upgrades, alternatives{complete(change{
			text:    "edit the CSV " + u.new.Name + " to remove its minKubeVersion",
			command: kubectl.Command(p.Namespace, "patch", kubectl.CSV+"/"+u.new.Name, "--type", "merge", "-p", `{"spec":{"minKubeVersion":null}}`),
			caution: "it then runs on a cluster that its authors ruled out",
		}, p.Cluster)})
	case only(cluster.NativeAPI) && !slices.ContainsFunc(reasons, func(r cluster.Reason) bool { return r.Missing == catalog.API{} }):
		var apis []catalog.API
		for _, r := range reasons {
			apis = append(apis, r.Missing)
		}
		ways = append(ways, alternatives{complete(provide(apis), p.Cluster.Serving(apis...))})
	case only(cluster.InstallMode) || len(reasons) == 0 && status.Reason == string(v1alpha1.CSVReasonUnsupportedOperatorGroup):
		text := "change the OperatorGroup to an install mode that " + u.new.Name + " supports"
		if u.new.CSV != nil && len(u.new.CSV.InstallModes) > 0 {
			text += ": " + phrase.Or(u.new.CSV.InstallModes)
		}
		ways = append(ways, alternatives{complete(change{text: text, caution: "this changes what every operator in the namespace watches"}, p.Cluster)})
	}
	return ways
}

// startAgain is the way out that does not depend on the cause. It goes back to the old release if
// the subscription's channel still has it.
func (p *problem) startAgain(u failedUpgrade) change {
	fresh := u.sub
	fresh.Installed, fresh.Approval, fresh.StartingCSV = nil, cluster.Manual, u.old.Name
	text := "start again: delete the Subscription and both CSVs, then subscribe with Manual approval"
	if len(p.offeredTo(&fresh)) > 0 {
		text += " and startingCSV " + u.old.Name
	} else {
		fresh.StartingCSV = ""
	}
	return change{
		text:    text,
		deletes: []kubectl.Object{{Resource: kubectl.Subscription, Name: u.sub.objectName()}, {Resource: kubectl.CSV, Name: u.old.Name}, {Resource: kubectl.CSV, Name: u.new.Name}},
		caution: "the operator is down meanwhile",
		apply: func(req *Request) {
			*req.subscription(u.sub.Package) = fresh
			req.Orphans = slices.DeleteFunc(req.Orphans, func(b *catalog.Bundle) bool { return b == u.old || b == u.new })
		},
	}
}
