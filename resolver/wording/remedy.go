package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/runbook"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording/explain"
)

// Remedy is a way out of a problem.
type Remedy struct {
	// Text says what to do and what OLM does then.
	Text string
	// Loses has a sentence for each thing that it deletes, resets or puts at risk, beyond the
	// Subscriptions and CSVs that Text names. The gravest is first.
	Loses []string
	// Proved is set if the cause is one that we model, and the simulated cluster recovers.
	Proved bool
	// DeletesCSV is set where it stops an operator, for a while or for good.
	DeletesCSV bool
	// Procedure has the commands.
	Procedure runbook.Procedure

	leaves []*problem.Problem
	ofV1   bool
}

// Leaves reports whether another error of the namespace outlasts the remedy.
func (r Remedy) Leaves(p Problem) bool {
	return r.ofV1 || p.OfV1 || slices.ContainsFunc(r.leaves, func(left *problem.Problem) bool { return left.Code == p.Code && objectName(left.Object) == p.Object })
}

func objectName(o problem.Object) string { return o.Kind + "/" + o.Name }

// TextWithLosses is for where a remedy must be one paragraph. It ends without a full stop.
func (r Remedy) TextWithLosses() string {
	return strings.TrimSuffix(strings.Join(append([]string{r.Text + "."}, r.Loses...), " "), ".")
}

// DescribeRemedy words a remedy. The catalogs are those that were searched.
func DescribeRemedy(r advice.Remedy, catalogs []*catalog.Catalog) Remedy {
	runs := solve.Bundles(r.Installs)
	if len(runs) == 0 && r.After != nil {
		runs = r.After.Namespace(r.Namespace).Bundles()
	}
	text := strings.Join(editTexts(r.Edits, runs), ", then ")
	if steer := steering(r.FurtherSteering()); steer != "" {
		text += phrase.If(text != "", ", and ") + steer
	} else if avoid := avoided(r); avoid != "" {
		text += ", and do not approve the InstallPlan for " + avoid
	}
	if installs := installed(r.Installs, catalogs); installs != "" {
		text += "; OLM then installs " + installs
	}
	if cautions := cautionsOf(r); len(cautions) > 0 {
		text += " (" + strings.Join(cautions, "; ") + ")"
	}
	if len(r.Leaves) > 0 {
		left := group.Map(r.Leaves, func(p *problem.Problem) string { return fmt.Sprintf("%s (%s)", p.Code, p.Object.Name) })
		text += ". Still to be mended then: " + phrase.And(phrase.Few(left, 3))
	}
	if len(r.Unknowns) > 0 {
		text += ". Not known: " + phrase.And(group.Map(r.Unknowns, func(u advice.Unknown) string { return unknowns[u] }))
	}
	return Remedy{
		Text:       text,
		Loses:      group.Distinct(group.Map(r.Losses, lossText)),
		Proved:     r.Proved(),
		DeletesCSV: len(r.DeletedCSVs()) > 0 || advice.Has[advice.LeaveV0](r.Edits),
		Procedure:  runbook.ProcedureOf(r),
		leaves:     r.Leaves,
		ofV1:       r.OfV1(),
	}
}

var unknowns = map[advice.Unknown]string{
	advice.WhatOLMPicks:      "what OLM resolves to then, since the catalogs were not given",
	advice.CatalogHasRelease: "whether the channel still has that release (no running CSV is deleted unless the cluster's PackageManifests show it)",
	advice.StoredVersions:    "whether that release has every version in the status.storedVersions of its CRDs (the commands stop if that is in doubt)",
	advice.PodStarts:         "whether its pod becomes available (OLM fails the CSV after five minutes)",
	advice.OperatorAgrees:    "when the operator will be ready",
	advice.CauseRemoved:      "what the cause is",
	advice.RightValues:       "which values are right for them",
	advice.SameCatalogs:      "whether the cluster's catalogs hold what the given ones do",
	advice.WatchedNamespace:  "which namespace it should watch (set WATCHED_NAMESPACE)",
	advice.SuccessorRuns:     "whether that release runs, since the catalogs were not given",
	advice.WhichChannel:      "which channel that should be (set CHANNEL, or give the catalogs with --with)",
	advice.Subscribed:        "whether a Subscription names it, since none was read (if one does, the CSV is not deleted)",
	advice.SameFailure:       "whether the failure comes back, since its cause may not lie in the bundle",
	advice.WhatAdmits:        "what it takes to be admitted",
	advice.AccountRights:     "which rights the account needs",
	advice.TakesOver:         "whether that release can take over what the installed one has left (ask its authors)",
	advice.Saveable:          "whether the resources can be read and saved while their conversion webhook is down (the commands stop if not)",
	advice.MeetsCopy:         "whether OLM then chooses a release that is, or replaces, the CSV which another namespace copies into this one",
	advice.HiddenFault:       "why the upgrade here was unfinished, which the OperatorGroup's failure hides (diagnose again afterwards)",
	advice.WhichVersion:      "which version that should be (set VERSION, or give the catalogs with --with)",
	advice.NextFault:         "what mends the fault that OLM meets next (diagnose again afterwards)",
	advice.MoreToAdopt:       "whether more must be adopted (OLM names one object at a time, and the bundle's manifests were not loaded)",
	advice.PreflightAccepts:  "whether OLM v1's preflight lets that release's CRDs replace those on the cluster",
	advice.InstallModes:      "whether every operator here supports that install mode",
}

// avoided names the release that has failed, where a remedy starts again at another.
func avoided(r advice.Remedy) string {
	for _, e := range r.Edits {
		if again, ok := e.(advice.StartAgain); ok && !again.Anew && !again.At.Version.GT(versionOf(r, again.Avoid).Version) {
			return again.Avoid
		}
	}
	return ""
}

func versionOf(r advice.Remedy, name string) *catalog.Bundle {
	if csv := r.Before.Namespace(r.Namespace).CSV(name); csv != nil {
		return csv.Bundle
	}
	return &catalog.Bundle{}
}

// editTexts gives an imperative for each edit. Runs has the bundles that a new cluster version must run.
func editTexts(edits []advice.Edit, runs []*catalog.Bundle) []string {
	return group.Map(edits, func(edit advice.Edit) string {
		if upgrade, ok := edit.(advice.UpgradeCluster); ok {
			return "upgrade the cluster to " + upgrade.To.Least(runs)
		}
		return editText(edit)
	})
}

func editText(edit advice.Edit) string {
	switch e := edit.(type) {
	case advice.Wait:
		return "wait for " + e.CSV + " to succeed"
	case advice.Wake:
		return "annotate a Subscription, so that OLM resolves the namespace again"
	case advice.ProvideAPIs:
		return "provide " + needNames(e.Needs) + " on the cluster"
	case advice.RepairPod:
		return "find out why the pod of " + e.CSV + " is not available, and mend that"
	case advice.Admit:
		return admitText(e)
	case advice.UnblockPlan:
		if refusal := e.Plan.Fault.Refusal; refusal != nil {
			return "have " + refuser(refusal) + " admit what it refuses of the InstallPlan " + e.Plan.Name
		}
		return "find out what holds up the InstallPlan " + e.Plan.Name + ", and mend that"
	case advice.MendResources:
		return fmt.Sprintf("before %s is installed, change those resources of %s so that they fit its schema", e.For.Name, e.Obstacle.Name)
	case advice.RemoveConfig:
		keys := group.Map(e.Keys, func(key string) string { return "spec.config." + key })
		return "remove " + cmp.Or(phrase.And(keys), "spec.config") + " from the Subscription " + e.Subscription.ObjectName()
	case advice.ResetConversion:
		return "set the conversion strategy of the CRD " + e.CRD + " to None"
	case advice.CreateGroupAccount:
		return "create the service account " + e.Group.MissingServiceAccount + ", with the rights that installing the operators takes"
	case advice.RemoveGroupAccount:
		return "remove the service account from the OperatorGroup " + e.Group.Name
	case advice.AllowUpgrade:
		if e.Override {
			return "override Upgradeable in the OperatorCondition " + e.CSV
		}
		return "wait for the operator to set Upgradeable=True in the OperatorCondition " + e.CSV
	case advice.DeleteDeployments:
		return "delete the Deployment " + phrase.And(e.Names) + ", so that OLM creates it with the new selector"
	case advice.RemoveMinKubeVersion:
		return "edit the CSV " + e.CSV + " to remove its minKubeVersion"
	case advice.RemoveReplaces:
		return "edit the CSV " + e.CSV + " to remove its spec.replaces"
	case advice.MigrateCRD:
		return MigrationText(e.Migration)
	case advice.SetGroup:
		verb := "change the OperatorGroup to watch "
		if e.Create {
			verb = "create an OperatorGroup that watches "
		}
		if e.Elsewhere {
			return verb + "one other namespace"
		}
		return verb + cmp.Or(phrase.If(len(e.Group.Targets) > 0, "this namespace alone"), "all namespaces")
	case advice.EndFailForward:
		return "set the upgradeStrategy of the OperatorGroup " + e.Group.Name + " to Default"
	case advice.DeleteGroups:
		return "delete the OperatorGroup " + phrase.And(e.Names()) + ", which leaves " + e.Keep.Name
	case advice.RepairCatalog:
		name, _ := e.Catalog.Object()
		return "find out why the pod of the CatalogSource " + name + " does not serve, and mend that"
	case advice.DeleteCatalog:
		name, _ := e.Catalog.Object()
		return "delete the CatalogSource " + name
	case advice.CreateCatalog:
		return "create the CatalogSource " + e.Subscription.Source + " again"
	case advice.RetryUnpack:
		return "mend what keeps the bundle's image from being pulled, and delete the failed unpack Jobs so that OLM tries again"
	case advice.ApprovePlan:
		return "approve the InstallPlan " + e.Plan.Name + ", for " + phrase.And(e.Plan.Bundles)
	case advice.DeletePlan:
		return "delete the InstallPlan " + cmp.Or(e.Plan.Name, "for "+phrase.And(e.Plan.Bundles))
	case advice.Resubscribe:
		return resubscribeText(e)
	case advice.ChooseChannel:
		return "move the Subscription " + e.Subscription.ObjectName() + " to a channel that its catalog has"
	case advice.Subscribe:
		return "subscribe to " + nameOf(e.Subscription)
	case advice.DeleteCSV:
		return phrase.If(e.ComeBack, "set startingCSV "+e.CSV.Name()+" and ") + "delete the CSV " + e.CSV.Name()
	case advice.StartAgain:
		return startAgainText(e)
	case advice.Unsubscribe:
		if len(e.CSVs) > 0 {
			return "uninstall " + e.Subscription.Package
		}
		return "remove the subscription to " + nameOf(e.Subscription)
	}
	return editTextV1(edit)
}

func nameOf(sub lifecycle.Subscription) string {
	return solve.Subscription{Subscription: sub.Subscription}.String()
}

func admitText(e advice.Admit) string {
	refusal := e.CSV.Fault.Refusal
	text := fmt.Sprintf("have the %s admit what it refuses of %s", strings.TrimSpace(string(refusal.By)+" "+refusal.Name), e.CSV.Name())
	if e.CSV.Fault.Cause.OfPlan() {
		return text
	}
	return text + ": change it, or meet it through the Subscription's spec.config, which takes effect at once"
}

// MigrationText gives an imperative.
func MigrationText(m lifecycle.Migration) string {
	first := "migrate the resources of the CRD " + m.CRD
	if m.Storage != "" {
		first = fmt.Sprintf("move the storage version of the CRD %s to %s, migrate its resources", m.CRD, m.Storage)
	}
	return fmt.Sprintf("%s and take %s out of its storedVersions", first, phrase.And(m.Drop))
}

func resubscribeText(e advice.Resubscribe) string {
	sub := e.Subscription
	dropsStart := e.StartingCSV != sub.StartingCSV
	if !e.MovesCatalog() && e.Channel == sub.Channel {
		return "drop the startingCSV " + sub.StartingCSV
	}
	sub.Channel = e.Channel
	return "subscribe to " + nameOf(sub) + phrase.If(e.MovesCatalog(), " from "+e.Catalog.Name) + phrase.If(dropsStart, " without the startingCSV")
}

func startAgainText(e advice.StartAgain) string {
	var settings []string
	if e.Channel != "" {
		settings = append(settings, "the channel "+e.Channel)
	}
	if e.Avoid != "" {
		settings = append(settings, "Manual approval")
	}
	settings = append(settings, "startingCSV "+e.At.Name)
	renew := "make the Subscription anew" + phrase.If(!e.Subscription.Typed, " as "+e.Name) + ", with " + phrase.And(settings)
	deletion := "delete the " + phrase.Agree(len(e.CSVs), "CSV ", "CSVs ") + phrase.And(e.CSVs)
	switch {
	case len(e.CSVs) == 0:
		return renew
	case e.Anew:
		return "install " + explain.Name(e.At) + " anew: " + deletion + " and " + renew
	}
	return "start again: " + deletion + " and " + renew
}

// cautionsOf has what a person should know of a remedy, and that is no loss.
func cautionsOf(r advice.Remedy) []string {
	cautions := group.Map(r.Edits, caution)
	if r.GoesOnUnchecked && len(r.Unknowns) == 0 {
		cautions = append(cautions, "OLM then goes on to any newer release, which only --with can check")
	}
	if deleted := r.DeletedCSVs(); len(deleted) > 0 {
		stored := len(deleted) > 1 && len(r.Uninstalled()) > 0
		cautions = append(cautions, "its CRDs and custom resources stay"+phrase.If(stored, ", with any version that the failed release has added to their storedVersions"))
	}
	return group.Filter(group.Distinct(append(cautions, managers(r)...)), func(c string) bool { return c != "" })
}

func caution(edit advice.Edit) string {
	switch e := edit.(type) {
	case advice.RemoveReplaces:
		return phrase.If(e.Afterwards, "OLM would otherwise wait for ever on a copy of the CSV that it replaces")
	case advice.RemoveConfig:
		return "correcting it works too, and at once"
	case advice.DeleteCatalog:
		return "no Subscription that was read uses it"
	case advice.Resubscribe:
		return routeText(e)
	}
	return ""
}

// routeText says how the upgrades go on from a new channel.
func routeText(e advice.Resubscribe) string {
	if e.Strands {
		return "no edge leads on from the installed release there"
	}
	if len(e.Onward) == 0 {
		return ""
	}
	changes := group.Map(e.Onward, func(c index.Change) string { return "to " + c.Channel.Name + " at " + c.At.VersionString() })
	last := e.Onward[len(e.Onward)-1].Channel.Name
	return fmt.Sprintf("later change %s: olmsim plan --channel %s=%s has the steps", phrase.And(phrase.Ends(changes, 4)), e.Subscription.Package, last)
}

// managers warns of each tool that would undo a remedy's edits.
func managers(r advice.Remedy) []string {
	var warnings []string
	add := func(kind string, m cluster.Manager) {
		if m.Tool != "" {
			warnings = append(warnings, fmt.Sprintf("%s %s the %s, so make that change in git", m.Tool, m.Verb(), kind))
		}
	}
	for _, edit := range r.Edits {
		switch e := edit.(type) {
		case advice.Resubscribe:
			add("Subscription", e.Subscription.ManagedBy)
		case advice.ChooseChannel:
			add("Subscription", e.Subscription.ManagedBy)
		case advice.RemoveConfig:
			add("Subscription", e.Subscription.ManagedBy)
		case advice.StartAgain:
			add("Subscription", e.Subscription.ManagedBy)
		case advice.Unsubscribe:
			add("Subscription", e.Subscription.ManagedBy)
		case advice.DeleteCSV:
			if e.ComeBack {
				add("Subscription", e.Waiting.ManagedBy)
			}
		case advice.EditExtension:
			add("ClusterExtension", e.Extension.ManagedBy)
		case advice.SkipPreflight, advice.ChooseRelease, advice.DeleteExtension:
			add("ClusterExtension", r.Problem.Extension.ManagedBy)
		case advice.DisableClusterCatalog:
			add("ClusterCatalog", e.Catalog.ManagedBy)
		case advice.DeleteCatalog:
			add("CatalogSource", e.Catalog.ManagedBy)
		case advice.SetGroup:
			add("OperatorGroup", e.Group.ManagedBy)
		case advice.RemoveGroupAccount:
			add("OperatorGroup", e.Group.ManagedBy)
		case advice.EndFailForward:
			add("OperatorGroup", e.Group.ManagedBy)
		case advice.DeleteGroups:
			for _, g := range e.Delete {
				add("OperatorGroup", g.ManagedBy)
			}
		}
	}
	return warnings
}

// steering gives an imperative, or nothing where OLM needs no steering.
func steering(s advice.Steering) string {
	switch h := s.Hold; {
	case len(s.Pins) > 0:
		return pins(s.Pins)
	case h == nil:
		return ""
	case h.OLM.PinsByVersion():
		return fmt.Sprintf("keep the version range of %s below %s", h.Bundle.Package, h.Bundle.Version)
	case h.Subscription == nil:
		return "do not approve the InstallPlan for " + h.Bundle.Name
	}
	return "set Manual approval and do not approve the InstallPlan for " + s.Hold.Bundle.Name
}

func pins(all []advice.Pin) string {
	if all[0].OLM.PinsByVersion() {
		return "pin the version of " + phrase.And(group.Map(all, func(p advice.Pin) string { return p.Bundle.Package + " to " + p.Bundle.Version.String() }))
	}
	var names, added []string
	for _, p := range all {
		names = append(names, p.Bundle.Name)
		if p.New {
			added = append(added, nameOf(p.Subscription))
		}
	}
	text := fmt.Sprintf("set startingCSV %s with Manual approval, approving only that InstallPlan", phrase.And(names))
	if len(added) > 0 { // One made earlier would have its own upgrade in the same plan as the rest.
		text = fmt.Sprintf("subscribe to %s at the same time, and %s", phrase.And(added), text)
	}
	return text
}

// installed names what a round brings, dependencies last.
func installed(picks []solve.Pick, catalogs []*catalog.Catalog) string {
	asked := solve.Bundles(group.Filter(picks, func(p solve.Pick) bool { return p.RequiredBy == nil }))
	required := solve.Bundles(group.Filter(picks, func(p solve.Pick) bool { return p.RequiredBy != nil }))
	text := explain.Names(catalogs, asked, phrase.And)
	if len(required) > 0 {
		text += phrase.If(text != "", ", with ") + explain.Names(catalogs, required, phrase.And) + phrase.Agree(len(required), " as a dependency", " as dependencies")
	}
	return text
}
