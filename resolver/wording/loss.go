package wording

import (
	"cmp"
	"fmt"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/advice"
)

// lossText gives a sentence. It leaves no name out: what it does not name, a person takes for safe.
func lossText(loss advice.Loss) string {
	if text, ok := lossTextV1(loss); ok {
		return text
	}
	of, names := loss.Of, phrase.And(loss.Names)
	agree := func(one, many string) string { return phrase.Agree(len(loss.Names), one, many) }
	switch loss.Kind {
	case advice.LosesEditsToUpgrade:
		return fmt.Sprintf("An upgrade that OLM is then free to take resets the %s %s, edits too.", agree("ConfigMap", "ConfigMaps"), names)
	case advice.LosesAutomaticUpgrades:
		return fmt.Sprintf("Upgrades of %s are no longer automatic.", names)
	case advice.LosesOperatorsVeto:
		return fmt.Sprintf("The operator of %s is replaced although it was asked not to be, and other overrides of its OperatorCondition are dropped.", of)
	case advice.LosesVersionCheck:
		return fmt.Sprintf("%s runs on a cluster that its authors ruled out.", of)
	case advice.LosesVouchedEdges:
		return fmt.Sprintf("The catalog does not vouch for that move of %s, nor for later ones.", of)
	case advice.LosesTargets:
		return "The OperatorGroup's targets and selector are replaced" + phrase.If(names != "", ", which changes what "+names+agree(" watches", " watch")) + "."
	case advice.LosesScope:
		return fmt.Sprintf("OLM installs with its own rights, and is no longer held to those of %s.", names)
	case advice.LosesConfig:
		return fmt.Sprintf("What the Subscription %s sets in spec.config%s is no longer applied.", of, phrase.If(names != "", " ("+names+")"))
	case advice.LosesPods:
		return fmt.Sprintf("The pods of the %s %s stop until OLM has made %s again.", agree("Deployment", "Deployments"), names, agree("it", "them"))

	case advice.LosesGroups:
		return fmt.Sprintf("The %s %s %s deleted, with the ClusterRoles that OLM has made for %s.", agree("OperatorGroup", "OperatorGroups"), names, agree("is", "are"), agree("it", "them"))
	case advice.LosesCatalog:
		return fmt.Sprintf("The CatalogSource %s is deleted, so nothing can be installed from it, not even a dependency.", of)
	case advice.LosesUpgrades:
		return fmt.Sprintf("The CSV of %s that is left in place gets no upgrades.", of)
	case advice.LosesUptime:
		return fmt.Sprintf("The operator %s is down in between.", of)
	case advice.LosesOperator:
		return fmt.Sprintf("The operator %s stops for good.", of)
	case advice.LosesDependency:
		return fmt.Sprintf("%s %s %s, and may stop without it.", names, agree("needs", "need"), of)
	case advice.LosesNeighbourHold:
		return fmt.Sprintf("The InstallPlan that is approved may also upgrade %s, to releases that only --with can check.", names)

	case advice.LosesObjects:
		if names == "" {
			return fmt.Sprintf("Any ConfigMap, Secret or Service that came with %s is deleted, edits too.", of)
		}
		return fmt.Sprintf("The bundle's %s %s deleted, edits too.", names, agree("is", "are"))
	case advice.LosesNewerFields:
		return fmt.Sprintf("Any field of a %s that the CRD of %s lacks is dropped at the next write.", phrase.Or(loss.Names), of)

	case advice.LosesUpgradePath:
		return fmt.Sprintf("No edge leads from %s to %s: it may misread or overwrite what that has left.", names, of)
	case advice.LosesUnknownPath:
		return fmt.Sprintf("Only the catalog tells whether an edge leads from %s to %s. Without one, it may misread or overwrite what that has left.",
			names, cmp.Or(of, "the release that OLM picks"))
	case advice.LosesMigratedFields:
		return fmt.Sprintf("The migration rewrites all %s, and drops any field that only %s %s.", of, names, agree("has", "have"))
	}
	return fmt.Sprintf("The conversion of %s is off until a CSV sets it again: a resource that is stored in another version "+
		"reads without its fields meanwhile, and a write makes that loss permanent.", names)
}
