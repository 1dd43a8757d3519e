package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording/explain"
	"github.com/olmsim/olmsim/resolver/wording/obstacle"
)

// Problem is something that is wrong on a cluster, or will be, and what to do about it.
type Problem struct {
	// Code names its kind, such as catalog-unreachable.
	Code      problem.Code
	Severity  finding.Severity
	Namespace string
	// Object is KIND/NAME.
	Object string
	// Packages has those that it is about. It is empty for a problem of the namespace as a whole.
	Packages []string
	// Lines is a headline, and then the sentences that bear it out.
	Lines []string
	// Evidence is what OLM itself has reported.
	Evidence []string
	// Blocks is set if nothing in the namespace can install or upgrade.
	Blocks bool
	// Forecast is set for a problem that is yet to come.
	Forecast bool
	// OfUnfit is set where that is a bundle which does not fit the cluster.
	OfUnfit bool
	// Remedies has the least harmful first. Hints are not proved.
	Remedies []Remedy
	Hints    []string
	// OfV1 is set for a problem of OLM v1. No remedy of another problem removes it.
	OfV1 bool
}

// IsError reports whether the problem has the severity error.
func (p Problem) IsError() bool { return p.Severity == finding.Error }

// IsNote reports whether the problem has the severity note.
func (p Problem) IsNote() bool { return p.Severity == finding.Note }

// IsOfCatalog reports whether the problem lies in a CatalogSource, and so is the same in every namespace that sees it.
func (p Problem) IsOfCatalog() bool { return p.Code == problem.CatalogUnreachable }

// Describe words a problem with the advice on it. The catalogs are those that were searched.
func Describe(p *problem.Problem, a advice.Advice, catalogs []*catalog.Catalog) Problem {
	return Problem{
		Code:      p.Code,
		Severity:  p.Severity,
		Namespace: p.Namespace,
		Object:    p.Object.Kind + "/" + p.Object.Name,
		Packages:  p.Packages(),
		Lines:     ProblemLines(p),
		Evidence:  evidence(p),
		Blocks:    p.Blocks,
		Forecast:  p.Forecast != nil,
		OfUnfit:   p.OfUnfit(),
		Remedies:  group.Map(a.Remedies, func(r advice.Remedy) Remedy { return DescribeRemedy(r, catalogs) }),
		Hints:     hints(p, a),
		OfV1:      p.OfV1(),
	}
}

const blocksNamespace = "Nothing in the namespace can install or upgrade."

// ProblemLines gives a headline, and then the sentences that bear it out.
func ProblemLines(p *problem.Problem) []string {
	switch {
	case p.OfV1():
		return linesV1(p)
	case p.Forecast != nil:
		return forecastLines(p)
	case p.Failing != nil:
		return failingLines(p)
	case p.Failure != nil:
		return Failure(*p.Failure)
	case p.Plan != nil:
		return planLines(p)
	case p.Object.Kind == problem.KindSubscription:
		return subscriptionLines(p)
	case p.CSV != nil:
		return csvLines(p)
	}
	switch p.Code {
	case problem.GroupMissing:
		return missingGroupLines(p.NoGroup)
	case problem.GroupMultiple:
		names := group.Map(p.Groups, func(g cluster.OperatorGroup) string { return g.Name })
		return []string{
			fmt.Sprintf("The namespace has %d OperatorGroups, %s.", len(names), phrase.And(names)),
			"OLM resolves nothing there, and fails every CSV, until there is exactly one.",
		}
	case problem.GroupAccountMissing:
		return []string{
			fmt.Sprintf("The OperatorGroup %s names the service account %s, which does not exist.", p.Object.Name, p.Groups[0].MissingServiceAccount),
			"Every InstallPlan in the namespace stays Installing until it does, and a new one fares no better.",
		}
	case problem.CatalogUnreachable:
		name, namespace := p.Catalog.Object()
		return []string{
			fmt.Sprintf("OLM cannot reach the CatalogSource %s%s (%s).", name, phrase.If(namespace != "", " in "+namespace), p.Catalog.State),
			"Every resolution in a namespace that sees it fails, even one that takes nothing from it.",
		}
	}
	return []string{"Resolution fails."}
}

func missingGroupLines(how lifecycle.Absence) []string {
	const effect = "OLM resolves nothing there, and makes no InstallPlan, until it has exactly one."
	if how == lifecycle.Inferred {
		return []string{
			"The namespace seems to have no OperatorGroup.",
			"None was among what was read, and OLM has left the namespace as it leaves one without.", effect,
		}
	}
	return []string{"The namespace has no OperatorGroup.", effect}
}

func subscriptionLines(p *problem.Problem) []string {
	sub, name := p.Subscription, p.Object.Name
	switch p.Code {
	case problem.CatalogMissing:
		where := phrase.If(sub.SourceNamespace != "", " in "+sub.SourceNamespace)
		return []string{fmt.Sprintf("The Subscription %s names the CatalogSource %s%s, which the namespace does not see.", name, sub.Source, where), blocksNamespace}
	case problem.UnpackFailed:
		return []string{"OLM could not unpack a bundle that it has chosen.", "It makes no InstallPlan in the namespace until it can."}
	case problem.PlanNotMade:
		return []string{fmt.Sprintf("OLM could not write the InstallPlan for the Subscription %s.", name), "It tries again. If this lasts, see what refuses that InstallPlan."}
	case problem.CSVDeleted:
		lines := []string{
			fmt.Sprintf("The CSV %s is gone, and the Subscription %s still names it.", sub.Current, name),
			"OLM does not install it again, even if the Subscription is touched.",
		}
		if p.Severity != finding.Error {
			lines = append(lines, "If its InstallPlan was running while the cluster was read, it may be there by now: look again first.")
		}
		if p.CSV != nil {
			lines = append(lines, fmt.Sprintf("No Subscription refers to %s any more, so nothing in the namespace can install or upgrade.", p.CSV.Name()))
		}
		return lines
	case problem.CSVCopied:
		return []string{
			fmt.Sprintf("The Subscription %s has installed nothing: the CSV %s here is a copy of the one in %s.", name, sub.Current, p.Original),
			"That operator watches this namespace already. OLM takes the copy for the install, and makes no Deployment.",
		}
	case problem.Stranded:
		return strandedLines(p)
	case problem.Unresolved:
		return []string{
			fmt.Sprintf("OLM has yet to resolve the Subscription %s.", name),
			"That takes seconds. If it lasts, see whether the catalog-operator runs, and read its log.",
		}
	case problem.ResolutionStale:
		return []string{
			"OLM has not resolved the namespace since the CSV that blocked it went away.",
			"The Subscriptions keep their old ResolutionFailed, and the next upgrade can wait for 15 minutes.",
		}
	}
	return []string{reportedFailure(sub, p.Report.Lacks), blocksNamespace}
}

func strandedLines(p *problem.Problem) []string {
	return []string{
		fmt.Sprintf("%s gets no upgrades: no edge leads out of it, although its channel goes on to %s.", explain.Name(p.Installed), p.Head.VersionString()),
		"OLM reports nothing wrong.",
	}
}

func reportedFailure(sub *lifecycle.Subscription, lacks lifecycle.Lack) string {
	asks := func(what string) string {
		return fmt.Sprintf("The Subscription %s asks for %s, which OLM does not find in the CatalogSource %s.", sub.ObjectName(), what, sub.Source)
	}
	switch lacks {
	case lifecycle.LacksPackage:
		return asks("the package " + sub.Package)
	case lifecycle.LacksChannel:
		return asks("the channel " + nameOf(*sub))
	case lifecycle.LacksStartingCSV:
		return asks("the startingCSV " + sub.StartingCSV + " in " + nameOf(*sub))
	}
	return "OLM reports that it cannot resolve the namespace."
}

func csvLines(p *problem.Problem) []string {
	name := p.CSV.Name()
	switch p.Code {
	case problem.OrphanConflict:
		return []string{
			fmt.Sprintf("The CSV %s exists and is not referenced by a subscription.", name),
			fmt.Sprintf("The Subscription %s does not adopt it, and a namespace can hold only one copy of %s.", p.Subscription.ObjectName(), p.Subscription.Package),
			blocksNamespace,
		}
	case problem.ReplacesCopy:
		if !p.Blocks {
			return []string{fmt.Sprintf("The CSV %s runs, but its next upgrade will leave it in Replacing and block the namespace.", name), waitsForCopy(p)}
		}
		return []string{fmt.Sprintf("The CSV %s stays in Replacing, although its successor has succeeded.", name), waitsForCopy(p), blocksNamespace}
	case problem.CrashesOLM:
		return []string{
			fmt.Sprintf("The CSV %s is in Replacing with no successor, under UnsafeFailForward.", name),
			"The olm-operator of OLM v0.46.0 crashes on that each time it starts, so no CSV on the cluster gets on.",
		}
	case problem.DependencyMissing:
		return []string{
			fmt.Sprintf("%s needs %s, which is not installed.", name, p.Requirement),
			"OLM makes no InstallPlan for a dependency alone. It comes only with the next change to a Subscription's CSV.",
		}
	}
	return []string{fmt.Sprintf("No Subscription refers to the CSV %s, so it gets no upgrades.", name)}
}

func planLines(p *problem.Problem) []string {
	plan := fmt.Sprintf("The InstallPlan %s, for %s,", p.Plan.Name, phrase.And(p.Plan.Bundles))
	due := phrase.And(BundleNames(p.Due))
	switch {
	case p.Code == problem.PlanWaiting:
		return []string{plan + " waits for approval."}
	case p.Code == problem.PlanStalled:
		stayed := fmt.Sprintf("%s has stayed Installing for %s.", plan, phrase.Count(int(p.Plan.Installing.Round(time.Minute).Minutes()), "minute"))
		if p.Plan.Fault.Message == "" {
			return []string{stayed, "It gives no reason: see whether the catalog-operator runs, and read its log."}
		}
		return []string{stayed, "OLM retries this error for ever, and goes on once its cause is mended."}
	case p.Code == problem.Refused:
		return []string{
			fmt.Sprintf("%s has an object that %s refuses.", plan, refuser(p.Plan.Fault.Refusal)),
			"Another InstallPlan, or another release, may well be refused too.",
		}
	case p.Code == problem.LeftoverConversion:
		return []string{plan + " has failed: " + cannotList(p.Plan.Fault.CRD) + ".", "So will any other that writes this CRD."}
	case p.Code == problem.PlanFailed && p.Plan.Failed():
		return []string{plan + " has failed.", "OLM does not try it again, and what it had yet to create is missing."}
	case p.Code == problem.PlanFailed:
		return []string{plan + " keeps running into an error.", "It fails unless that ends within a minute."}
	case p.Hinders:
		return []string{plan + " is stale: OLM would now choose " + due + ".", "It makes no plan for that until this one is deleted. Approving this one installs what it holds."}
	case due != "":
		return []string{plan + " is stale: OLM has since chosen " + due + ".", "Approving it would still install what it holds."}
	}
	return []string{plan + " is stale: OLM would no longer choose that.", "Approving it would still install what it holds."}
}

func failingLines(p *problem.Problem) []string {
	csv := p.Failing
	status := cluster.Status{Phase: csv.Phase}
	if csv.Seen.Phase == csv.Phase {
		status = csv.Seen
	}
	state := fmt.Sprintf("%s is %s: it %s.", csv.Name(), status, Fault(csv, p.Predecessors))
	if csv.Fault.Outside() {
		state += " The cause is not in the bundle alone: expect another release to meet it too."
	}
	if len(p.Predecessors) == 0 {
		if csv.Fault.Cause == lifecycle.UnderWay || p.Subscription == nil {
			return []string{state}
		}
		return []string{state, "Its Subscription may say AtLatestKnown all the same. An upgrade from it would block the whole namespace."}
	}

	old := p.Predecessors[len(p.Predecessors)-1]
	upgrade := fmt.Sprintf("the upgrade of %s from %s to %s", csv.Bundle.Package, old.Bundle.VersionString(), csv.Bundle.VersionString())
	switch {
	case !p.Blocks && csv.Fault.Cause.OfGroup():
		return []string{
			phrase.Capital(upgrade) + " has failed.", state,
			"Under UnsafeFailForward OLM offers a later release, but a CSV that its OperatorGroup refuses never gives way: installing that leaves the namespace stuck.",
		}
	case !p.Blocks:
		return []string{phrase.Capital(upgrade) + " has failed.", state, "Under UnsafeFailForward, OLM goes on to a later release once there is one."}
	case csv.Fault.Cause == lifecycle.UnderWay:
		return []string{"The namespace is blocked until " + upgrade + " completes.", state}
	}
	lines := []string{"The namespace is stuck: " + upgrade + " has not completed.", state}
	if old.Running() && csv.Fault.Cause <= lifecycle.SelectorChanged {
		lines = append(lines, old.Name()+" stays in Replacing, with its Deployment as it was, whatever the Subscription reports.")
	} else if old.Running() && csv.Fault.Cause.OfPod() {
		lines = append(lines, old.Name()+" stays in Replacing, but its Deployment has been changed to the new release.")
	}
	return append(lines, "With two CSVs of one package, nothing in the namespace can install or upgrade, not even a fixed release.")
}

func waitsForCopy(p *problem.Problem) string {
	return fmt.Sprintf("OLM would first delete %s, which it replaces, and that is here as a copy from %s.", p.CSV.Replaces, p.Original)
}

func forecastLines(p *problem.Problem) []string {
	f, culprit := p.Forecast, p.Culprit().Bundle.Name
	who := phrase.If(f.Stock, "Stock ") + "OLM"
	when := phrase.If(f.Round > 1, fmt.Sprintf(", %d rounds from now,", f.Round))
	switch {
	case p.CSV != nil:
		return []string{
			fmt.Sprintf("%s%s will install %s, and leave %s in Replacing for good.", who, when, culprit, p.CSV.Name()),
			waitsForCopy(p),
			phrase.Capital(Harm(lifecycle.Stuck)) + ".",
		}
	case p.Failing == nil:
		return []string{
			fmt.Sprintf("%s%s will install nothing for %s: the namespace holds a copy of that CSV from %s.", who, when, culprit, p.Original),
			"That operator watches this namespace already. The InstallPlan completes, and no Deployment is made.",
		}
	case p.Namespace != f.Namespace || p.Failing.Name() != culprit:
		return []string{
			fmt.Sprintf("Installing %s in %s%s will stop %s in %s.", culprit, cmp.Or(f.Namespace, "the namespace"), when, p.Failing.Name(), cmp.Or(p.Namespace, "it")),
			fmt.Sprintf("%s then %s.", p.Failing.Name(), Fault(p.Failing, nil)),
		}
	}
	lines := []string{
		fmt.Sprintf("%s%s will try to install %s, which will not succeed.", who, when, culprit),
		fmt.Sprintf("It %s.", Fault(p.Failing, p.Predecessors)),
	}
	if p.Blocks {
		lines = append(lines, phrase.Capital(Harm(lifecycle.Stuck))+".")
	}
	return lines
}

// Fault says, as a predicate, why a CSV does not succeed. Its predecessors may be left out.
func Fault(csv *lifecycle.CSV, predecessors []*lifecycle.CSV) string {
	f := csv.Fault
	old := cmp.Or(csv.Replaces, "the CSV before it")
	switch f.Cause {
	case lifecycle.NoOperatorGroup:
		return "is in a namespace with no OperatorGroup"
	case lifecycle.TooManyOperatorGroups:
		return "is in a namespace with several OperatorGroups"
	case lifecycle.NoTargets:
		return "is in an OperatorGroup whose selector matches no namespace"
	case lifecycle.GroupConflict:
		if f.Rival == nil {
			return "provides an API that a CSV in an intersecting OperatorGroup provides too"
		}
		return fmt.Sprintf("provides %s, as %s does in %s, and the two OperatorGroups intersect", f.Rival.API, f.Rival.CSV, f.Rival.Namespace)
	case lifecycle.NotUpgradeable:
		return fmt.Sprintf("waits for %s, whose OperatorCondition says Upgradeable=False", old)
	case lifecycle.MissingAPI:
		if f.Reason == nil || len(f.Missing) > 1 {
			return missingAPIs(f.Missing)
		}
	case lifecycle.PredecessorNotRunning:
		text := fmt.Sprintf("waits for %s to give way, which that never does, because it has not succeeded itself", old)
		if len(predecessors) > 0 && predecessors[0].Fault.Cause != lifecycle.Unexplained {
			text += " (it " + Fault(predecessors[0], nil) + ")"
		}
		return text
	case lifecycle.ReplacesCopy:
		return fmt.Sprintf("waits for %s to give way, which is only a copy of the CSV in %s", old, f.Rival.Namespace)
	case lifecycle.SelectorChanged:
		return fmt.Sprintf("changes the selector of the Deployment %s, which the API server refuses", phrase.And(f.Deployments))
	case lifecycle.ConfigInvalid:
		keys := group.Map(f.Config, func(key string) string { return "spec.config." + key })
		return fmt.Sprintf("cannot write the Deployment %s, which the Subscription's %s makes invalid", phrase.And(f.Deployments), phrase.Or(keys))
	case lifecycle.PlanRefused:
		return "is in an InstallPlan with an object that " + refuser(f.Refusal) + " refuses"
	case lifecycle.InstallRefused:
		return "has an object that " + refuser(f.Refusal) + " refuses"
	case lifecycle.PodRefused:
		return fmt.Sprintf("has the Deployment %s, whose pod %s refuses", phrase.And(f.Deployments), refuser(f.Refusal))
	case lifecycle.LeftoverConversion:
		return "is in an InstallPlan that fails because " + cannotList(f.CRD)
	}
	if csv.Bystander() {
		return "is in an InstallPlan that has failed on " + f.FailedOn
	}
	if f.Bundle != nil && f.Bundle != csv.Bundle {
		return "is in an InstallPlan that fails on " + f.Bundle.Name + ", which " + verdict(f, f.Bundle)
	}
	return verdict(f, csv.Bundle)
}

// refuser names what refuses an object. Without a refusal that is the API server.
func refuser(r *lifecycle.Refusal) string {
	switch {
	case r == nil:
		return "the API server"
	case r.Name == "":
		return "the namespace's " + string(r.By)
	}
	return "the " + string(r.By) + " " + r.Name
}

func cannotList(crd string) string {
	return "nothing answers at the conversion webhook of the CRD " + crd + ", so that its resources cannot be listed"
}

var causes = map[lifecycle.Cause]string{
	lifecycle.UnsupportedInstallMode: "does not support the install mode that the namespace's OperatorGroup needs",
	lifecycle.PlanFailed:             "lacks what its InstallPlan had yet to create when that failed",
	lifecycle.KubeVersion:            "has a minKubeVersion that the cluster does not meet",
	lifecycle.UnmetRequirement:       "lacks something that its InstallPlan should have created",
	lifecycle.InstallFailed:          "cannot be installed as it is written",
	lifecycle.PodUnavailable:         "has a Deployment whose pod does not become available",
	lifecycle.UnderWay:               "has not finished installing",
	lifecycle.Unexplained:            "has not succeeded, and what was read does not say why",
}

// verdict words the cluster's or the manifests' verdict on a bundle, or else the bare cause.
func verdict(f lifecycle.Fault, b *catalog.Bundle) string {
	switch {
	case f.Reason != nil:
		return f.Reason.Message
	case f.Obstacle != nil:
		return obstacle.Predicate(*f.Obstacle) + " (" + obstacle.RuleID(f.Obstacle.Kind) + ")"
	case b == nil:
		return ""
	}
	return causes[f.Cause]
}

func missingAPIs(missing []lifecycle.Need) string {
	own := group.Filter(missing, func(n lifecycle.Need) bool { return n.Owned })
	if len(own) > 0 {
		return "needs " + needNames(own) + ", its own, which the cluster no longer serves"
	}
	if slices.ContainsFunc(missing, func(n lifecycle.Need) bool { return n.Unsure }) {
		return "needs " + needNames(missing) + ", which OLM installs no provider of, and which the cluster is not known to have"
	}
	return "needs " + needNames(missing) + ", which the cluster does not serve"
}

// needNames gives "the API g/v1/K" or "the CRD ks.g", and joins several.
func needNames(needs []lifecycle.Need) string {
	var apis, crds []string
	for _, need := range needs {
		switch {
		case need.CRD == "":
			apis = append(apis, need.API.String())
		case need.API.Version != "":
			crds = append(crds, need.CRD+" at "+need.API.Version)
		default:
			crds = append(crds, need.CRD)
		}
	}
	var parts []string
	if apis = group.Distinct(apis); len(apis) > 0 {
		parts = append(parts, phrase.Agree(len(apis), "the API ", "the APIs ")+phrase.And(apis))
	}
	if crds = group.Distinct(crds); len(crds) > 0 {
		parts = append(parts, phrase.Agree(len(crds), "the CRD ", "the CRDs ")+phrase.And(crds))
	}
	return strings.Join(parts, ", and ")
}

func evidence(p *problem.Problem) []string {
	if p.OfV1() {
		return evidenceV1(p)
	}
	var all []string
	add := func(source, message string) {
		if message != "" {
			all = append(all, source+": "+phrase.OneLine(message))
		}
	}
	if p.Subscription != nil {
		add("Subscription/"+p.Subscription.ObjectName(), p.Report.Message)
	}
	if p.Plan != nil {
		add("InstallPlan/"+p.Plan.Name, p.Plan.Fault.Message)
	}
	name, _ := p.Catalog.Object()
	add("CatalogSource/"+name, p.Catalog.Message)
	if p.Failing != nil && p.Forecast == nil {
		for _, csv := range append([]*lifecycle.CSV{p.Failing}, p.Predecessors...) {
			source := "ClusterServiceVersion/" + csv.Name()
			if csv.Fault.Cause.OfPlan() {
				source = "the InstallPlan of " + csv.Name()
			} else if csv.Fault.Cause == lifecycle.PodRefused {
				source = "Deployment/" + csv.Fault.Deployments[0]
			}
			add(source, csv.Fault.Message)
		}
	}
	return all
}

func hints(p *problem.Problem, a advice.Advice) []string {
	var out []string
	if a.Hints.MendCatalog {
		out = append(out, "mend the catalog at the place named")
	}
	if missing := a.Hints.Unprovided; len(missing) == 1 && len(missing[0].String()) < 60 {
		out = append(out, "a catalog that was not given may provide "+missing[0].String())
	} else if len(missing) > 0 {
		out = append(out, "a catalog that was not given may provide what is missing")
	}
	if a.Hints.OlderCluster != nil {
		out = append(out, fmt.Sprintf("the newest earlier version on which this resolves is %s", a.Hints.OlderCluster))
	}
	if futile := a.Hints.Futile; futile != nil && futile.Comparison.Differs {
		edits := phrase.And(editTexts(futile.Edits, solve.Bundles(futile.Comparison.Ours.Changes())))
		out = append(out, fmt.Sprintf("it is not enough to %s: stock OLM then %s, and nothing avoids that", edits, stockAction(futile.Comparison)))
	}
	switch {
	case p.OfV1():
		out = append(out, hintsV1(p, a)...)
	case a.Hints.ReadCSVs:
		out = append(out, "add the ClusterServiceVersions to the dump: OLM blames one, and the cause is in its status or its successor's")
	case p.Code == problem.GroupMultiple && p.Failing != nil:
		out = append(out, "add the OperatorGroups to the dump, to see which one can be deleted")
	case p.Forecast != nil && p.Failing != nil && p.Failing.Fault.Cause == lifecycle.SelectorChanged:
		out = append(out, "it goes through if the Deployment is deleted once the old CSV is Replacing: olmsim plan has the steps")
	case p.Failure != nil && len(out)+len(a.Remedies) == 0:
		out = append(out, "no other channel, cluster version or removal that was tried gives a solution")
	case p.Code == problem.ResolutionFailed && p.Failure == nil && p.Subscription.NotLoaded:
		out = append(out, "give the catalogs with --with, to see what conflicts and what would mend it")
	case p.Forecast == nil && p.Failing != nil:
		out = append(out, failingHints(p, a)...)
	}
	return out
}

// failingHints has the ways out that may do less harm than the remedies, and that the lifecycle cannot try.
func failingHints(p *problem.Problem, a advice.Advice) []string {
	var out []string
	fault := p.Failing.Fault
	if fault.Cause == lifecycle.GroupConflict && fault.Rival != nil && a.OnlyUninstalls() {
		out = append(out, "the conflict also ends if the OperatorGroup in "+fault.Rival.Namespace+" no longer watches what this one covers")
	}
	if fault.Cause.OfPod() && len(fault.Config) > 0 {
		out = append(out, "the Subscription's spec.config sets "+phrase.And(fault.Config)+" for the pod of any release: see whether that is why")
	}
	if fault.Cause == lifecycle.NoTargets {
		out = append(out, "it also runs once a namespace has the labels that the OperatorGroup selects")
	}
	if fault.Cause == lifecycle.PlanFailed && fault.OnlyReported() && !p.Failing.Bystander() {
		out = append(out, "if the plan has failed on something that you can mend, "+p.Failing.Name()+" still installs only by starting again: deleting the plan is not enough")
	}
	if p.Subscription != nil && p.Subscription.NotLoaded && a.OnlyUninstalls() {
		out = append(out, "give the catalogs with --with, to look for another release that runs")
	}
	return out
}
