package runbook

import (
	"fmt"
	"strconv"

	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

// forPerson returns the step for an edit that no command can make.
func (b *builder) forPerson(edit advice.Edit) (_ byPerson, ok bool) {
	step := func(text, done string, look ...string) (byPerson, bool) {
		return byPerson{Instruction: Instruction{Text: text, Commands: look}, done: done}, true
	}
	switch e := edit.(type) {
	case advice.UpgradeCluster:
		text := fmt.Sprintf("Upgrade the cluster to %s. olmsim plan --to has the steps.", e.To)
		return step(text, runsKubernetes("1."+strconv.Itoa(e.To.KubeMinor())))
	case advice.ProvideAPIs:
		return step("Install what provides the missing APIs.", serves(e.Needs))
	case advice.RepairPod:
		look := []string{kubectl.Command(b.Namespace, "get", "pods")}
		for _, name := range e.Deployments {
			look = append(look, target{kind: "Deployment", namespace: b.Namespace, name: name}.run("describe"))
		}
		return step("Find out why the pod is not available, and mend that.", b.getsOn(e.CSV), look...)
	case advice.Admit:
		text := fmt.Sprintf("Have the %s admit what it refuses.", e.CSV.Fault.Refusal.By)
		if e.CSV.Fault.Cause.OfPlan() { // Nothing on the cluster shows that before the next plan is tried.
			return confirmation("admitted", text), true
		}
		return step(text, b.getsOn(e.CSV.Name()))
	case advice.UnblockPlan:
		plan := target{kind: "InstallPlan", namespace: b.Namespace, name: e.Plan.Name}
		text := fmt.Sprintf("Find out what holds up %s, and mend that.", plan)
		if e.Plan.Failed() {
			return confirmation("admitted", text), true
		}
		return step(text, plan.has("status.phase", "Complete"), plan.run("get", "-o", "jsonpath={.status.message}"))
	case advice.MendResources:
		mend := confirmation("mended", fmt.Sprintf("Change the resources of %s that do not fit the schema of %s, and diagnose again.", e.Obstacle.Name, e.For.Name))
		for _, r := range e.Obstacle.Invalid {
			mend.Commands = append(mend.Commands, kubectl.Command(r.Namespace, "get", e.Obstacle.Name+"/"+r.Name, "-o", "yaml"))
		}
		return mend, true
	case advice.AllowUpgrade:
		if !e.Override {
			look := b.condition(e.CSV).run("get", "--ignore-not-found", "-o", "jsonpath={.spec.conditions}")
			return step("Wait until the operator allows the upgrade.", b.getsOn(e.Successor), look)
		}
	case advice.CreateGroupAccount:
		account := target{kind: "ServiceAccount", namespace: b.Namespace, name: e.Group.MissingServiceAccount}
		return step(fmt.Sprintf("Create %s, with the rights that installing the operators takes.", account), account.exists())
	case advice.RepairCatalog:
		c := b.catalog(e.Catalog)
		look := kubectl.Command(c.namespace, "describe", "pods", "-l", "olm.catalogSource="+c.name)
		return step(fmt.Sprintf("Find out why the pod of %s does not serve, and mend that.", c), isReady(c), look)
	case advice.CreateCatalog:
		c := b.catalog(cluster.Catalog{Name: e.Subscription.Source, GlobalNamespace: e.Subscription.SourceNamespace})
		return step(fmt.Sprintf("Create %s.", c), isReady(c))
	}
	return byPerson{}, false
}

// getsOn tests that a CSV has succeeded, or has since been replaced.
func (b *builder) getsOn(csv string) string {
	phase := csvTarget(b.Namespace, csv).run("get", "--ignore-not-found", "-o", "jsonpath={.status.phase}")
	return together("phase=$("+phase+")", `case $phase in '' | Succeeded | Replacing | Deleting) ;; *) false ;; esac`)
}

func isReady(catalog target) string {
	return catalog.has("status.connectionState.lastObservedState", "READY")
}

// serves tests that the cluster has some APIs.
func serves(needs []lifecycle.Need) string {
	var tests []string
	for _, need := range needs {
		if need.CRD != "" {
			tests = append(tests, target{kind: crdKind, name: need.CRD}.exists())
			continue
		}
		discovery := kubectl.Command("", "get", "--raw", "/apis/"+need.API.Group+"/"+need.API.Version)
		tests = append(tests, discovery+" | "+call("grep", "-qF", strconv.Quote(need.API.Kind)))
	}
	return together(tests...)
}
