package wording

import (
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// editTextV1 is editText for the edits of OLM v1.
func editTextV1(edit advice.Edit) string {
	switch e := edit.(type) {
	case advice.EditExtension:
		return extensionText(e)
	case advice.ChooseRelease:
		if e.ByChannel {
			return "give the extension a channel that its catalogs have"
		}
		return "give the extension a version that its catalogs have, and that OLM v1 can install"
	case advice.Retry:
		return "annotate the extension, so that OLM tries it again now"
	case advice.MendCause:
		return mendText(e.Fault)
	case advice.CreateNamespace:
		return "create the extension's namespace, since spec.namespace cannot be changed"
	case advice.KeepCRDs:
		if len(e.Kinds) == 0 {
			return "annotate the extension's CRDs to be kept, in case the next release lacks one"
		}
		return "annotate " + CRDNames(e.Kinds) + " with helm.sh/resource-policy=keep"
	case advice.Adopt:
		return adoptText(e)
	case advice.LeaveV0:
		csv := e.Removal.DeletedCSVs()[0]
		return "take " + csv.Bundle.Package + " away from OLM v0, by deleting its Subscription and its CSV"
	case advice.SkipPreflight:
		return "set the extension's crdUpgradeSafety enforcement to None until OLM has succeeded"
	case advice.RecreateDeployments:
		return editText(advice.DeleteDeployments{Names: e.Names})
	case advice.RepairClusterCatalog:
		return "find out why the ClusterCatalog " + e.Catalog.Name + " does not serve its image, and mend that"
	case advice.DisableClusterCatalog:
		return "set the availabilityMode of the ClusterCatalog " + e.Catalog.Name + " to Unavailable"
	case advice.DeleteExtension:
		return "delete this extension, which has installed nothing"
	}
	panic(fmt.Sprintf("no wording for %T", edit))
}

func extensionText(e advice.EditExtension) string {
	pkg := e.Extension.Package
	switch {
	case e.Catalog != "":
		return fmt.Sprintf("select only catalog %s for %s", e.Catalog, pkg)
	case e.Channel != "":
		return fmt.Sprintf("use the channel %s/%s", pkg, e.Channel)
	case e.Version == "":
		return "set the upgradeConstraintPolicy of " + pkg + " to SelfCertified"
	}
	return fmt.Sprintf("set the version of %s to %s", pkg, e.Version) +
		phrase.If(strings.HasPrefix(e.Version, "<="), ", a range in which OLM follows the edges") +
		phrase.If(e.SelfCertified, ", and its upgradeConstraintPolicy to SelfCertified")
}

func mendText(f *lifecycle.ExtensionFault) string {
	switch f.Cause {
	case lifecycle.NotAdmitted:
		return "have " + refuser(f.Refusal) + " admit what it refuses"
	case lifecycle.RightsMissing:
		return "give the extension's service account the rights that OLM asks for, which it names a few at a time"
	case lifecycle.PullFailed:
		return "mend what keeps the bundle's image from being pulled"
	}
	return editTextV1(advice.Retry{})
}

func adoptText(e advice.Adopt) string {
	var parts []string
	if len(e.Objects) > 0 {
		parts = append(parts, ObjectNames(e.Objects))
	}
	if len(e.Likely) > 0 {
		parts = append(parts, ObjectNames(e.Likely)+phrase.Agree(len(e.Likely), " if that exists", " where those exist"))
	}
	if len(parts) == 0 {
		return "diagnose again for what is left to adopt"
	}
	return "adopt " + strings.Join(parts, ", and ") + ", by the label and the annotations of the extension's Helm release"
}

// lossTextV1 is lossText for the losses that only OLM v1 has.
func lossTextV1(loss advice.Loss) (text string, ok bool) {
	of, names := loss.Of, phrase.And(loss.Names)
	switch loss.Kind {
	case advice.LosesController:
		return fmt.Sprintf("The resources of %s stay, with no operator to look after them. They still go if the extension %s is deleted.", names, of), true
	case advice.LosesClusterCatalog:
		return fmt.Sprintf("Nothing can be installed from the ClusterCatalog %s, and an extension that took its releases from there may take another catalog's. "+
			"Every extension that it has held up goes on, and loses any CRD that its next release lacks, with all resources, unless that is annotated to be kept.", of), true
	case advice.LosesOwnership:
		return fmt.Sprintf("What is adopted is overwritten with the bundle's. From then on, deleting the extension %s deletes it too, a CRD with all its resources, even if the install never succeeds.", of), true
	case advice.LosesExtensionCRDs:
		return fmt.Sprintf("Deleting an extension deletes every CRD that it has installed or adopted, with all resources. %s is seen to have none, and the commands stop if it has.", of), true
	case advice.LosesValidity:
		return fmt.Sprintf("Any of the %s that does not fit the new schema in %s is refused when that is next changed.", of, names), true
	case advice.LosesUnseenFields:
		return "Any field that a later release lacks is dropped, unchecked, while the enforcement is None. It stays None if the commands stop early.", true
	case advice.LosesFields:
		return fmt.Sprintf("Whatever %s hold in %s is dropped.", of, names), true
	}
	return "", false
}
