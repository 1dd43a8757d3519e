package wording

import (
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/wording/obstacle"
)

// linesV1 is ProblemLines for a problem of OLM v1.
func linesV1(p *problem.Problem) []string {
	x, subject := p.Extension, "The extension "+p.Object.Name
	switch {
	case p.Object.Kind == problem.KindClusterCatalog && p.Catalog.State == cluster.NotServing:
		return []string{"The ClusterCatalog " + p.Object.Name + " is not served.", stopsAllThatSelect}
	case p.Object.Kind == problem.KindClusterCatalog:
		return []string{"The ClusterCatalog " + p.Object.Name + " cannot take up its image.", "It serves what it had before, so no new release reaches an extension."}
	case p.Code == problem.ExtensionInvalid:
		return []string{"The API server would refuse the ClusterExtension " + p.Object.Name + ".", strings.Join(p.Invalid, "; ") + "."}
	case p.Code == problem.ExtensionDuplicate:
		return []string{fmt.Sprintf("%s asks for %s, as the extension %s does.", subject, x.Package, p.Original), "OLM v1 installs a package once."}
	case p.Code == problem.ExtensionUnderWay:
		return []string{"OLM v1 has yet to finish with the extension " + p.Object.Name + ".", "That takes seconds. If it lasts, see whether operator-controller runs, and read its log."}
	case p.Code == problem.Stranded:
		return strandedLines(p)
	case p.Code == problem.CRDDeleted:
		return []string{
			fmt.Sprintf("%s will delete %s, with all %s resources.", upgradeTo(p), CRDNames(p.Hop.Deleted), phrase.Agree(len(p.Hop.Deleted), "its", "their")),
			"OLM v1 deletes a CRD that the next release lacks, and reports success.",
		}
	case p.Code == problem.FieldsDropped:
		removed := group.Filter(p.Hop.Unchecked, func(o fit.Obstacle) bool { return o.Narrowing.Removed })
		fields := group.Map(removed, func(o fit.Obstacle) string { return o.ObjectKind + " " + o.Narrowing.Field })
		return []string{
			fmt.Sprintf("%s will drop %s, with what resources hold there.", upgradeTo(p), phrase.And(fields)),
			"The extension's crdUpgradeSafety enforcement is None, so nothing stops that.",
		}
	case p.Failure != nil:
		lines := Failure(*p.Failure)
		if x.ObjectName() != x.Package {
			lines[0] = subject + ": " + lines[0]
		}
		return lines
	case p.Fault == nil:
		return []string{
			subject + " was failing when OLM v1 last tried it.",
			"What was read no longer has that cause: OLM has yet to try again" + phrase.If(!x.NotLoaded, ", or the cluster's catalogs are not the given ones") + ".",
		}
	case p.Fault.Cause.OfResolution():
		return unresolvedLines(subject, x, p.Fault)
	}
	return refusedLines(p)
}

const stopsAllThatSelect = "No extension that selects it can install or upgrade, even one that takes nothing from it."

func roundsAhead(p *problem.Problem) string {
	return phrase.If(p.Forecast.Round > 1, fmt.Sprintf(", %d rounds from now,", p.Forecast.Round))
}

func upgradeTo(p *problem.Problem) string {
	return fmt.Sprintf("The upgrade of %s to %s%s", p.Object.Name, p.Hop.Bundle.VersionString(), roundsAhead(p))
}

// CRDNames gives "the CRD widgets.example.com", and joins several.
func CRDNames(kinds []fit.CustomKind) string {
	names := group.Map(kinds, func(k fit.CustomKind) string { return phrase.If(k.CRD == "", "of ") + k.String() })
	return phrase.Agree(len(kinds), "the CRD ", "the CRDs ") + phrase.And(names)
}

// unresolvedLines is for a resolution that our resolver has not explained.
func unresolvedLines(subject string, x *lifecycle.Extension, f *lifecycle.ExtensionFault) []string {
	switch f.Cause {
	case lifecycle.CatalogNotServed:
		n := len(f.Catalogs)
		return []string{
			fmt.Sprintf("%s cannot install or upgrade: the %s %s %s not served.", subject, phrase.Agree(n, "ClusterCatalog", "ClusterCatalogs"), phrase.And(f.Catalogs), phrase.Agree(n, "is", "are")),
			"OLM v1 gives up at any catalog that the extension selects, even one that lacks the package.",
		}
	case lifecycle.CatalogTie:
		return []string{
			fmt.Sprintf("%s finds its package in several catalogs of one priority%s.", subject, phrase.If(len(f.Catalogs) > 0, ": "+phrase.And(f.Catalogs))),
			"OLM v1 does not choose between catalogs that tie.",
		}
	case lifecycle.HasDependency:
		return []string{
			fmt.Sprintf("%s stops at %s, which has a dependency.", subject, chosenName(f)),
			"OLM v1 refuses a bundle with dependencies, even if they are installed, and tries no other.",
		}
	}
	line := fmt.Sprintf("%s finds no release of %s%s.", subject, x.Extension, phrase.If(x.Version != "", fmt.Sprintf(" in the range %q", x.Version)))
	if x.Installed == nil || x.SelfCertified {
		return []string{line}
	}
	return []string{line, "Only " + x.Installed.Name + ", which is installed, and its direct successors count."}
}

func chosenName(f *lifecycle.ExtensionFault) string {
	if f.Bundle == nil {
		return "its bundle"
	}
	return f.Bundle.Name
}

func refusedLines(p *problem.Problem) []string {
	x, f := p.Extension, p.Fault
	lines := []string{fmt.Sprintf("The extension %s cannot install %s.", p.Object.Name, chosenName(f)), "It " + ExtensionFault(f) + "."}
	switch {
	case p.Forecast != nil:
		who := phrase.If(p.Forecast.Stock, "Stock ") + "OLM v1" + roundsAhead(p)
		lines[0] = fmt.Sprintf("%s will try to install %s%s, which will not succeed.", who, chosenName(f), phrase.If(x.ObjectName() != x.Package, " for the extension "+x.ObjectName()))
	case f.Cause == lifecycle.Unrecognised:
		lines = []string{"The extension " + p.Object.Name + " fails, for a cause that olmsim does not recognise."}
	}
	switch installed := x.Installed; {
	case installed == nil || p.Forecast != nil && p.Forecast.Round > 1:
	case f.Bundle != nil && f.Bundle.Name == installed.Name && f.Cause == lifecycle.PreflightRefused:
		lines = append(lines, "That is the installed release. A later one has failed halfway, and its CRD has stayed: OLM v1 rolls nothing back.")
	case f.Bundle != nil && f.Bundle.Name == installed.Name:
	case f.Cause.OfApply():
		lines = append(lines, installed.Name+" counts as installed, but what the API server takes of the new release stays, CRDs included.")
	default:
		lines = append(lines, installed.Name+" stays installed, and OLM v1 tries no other release.")
	}
	return lines
}

// ExtensionFault says, as a predicate of the bundle, why OLM v1 does not install that.
func ExtensionFault(f *lifecycle.ExtensionFault) string {
	switch {
	case f.Reason != nil:
		return f.Reason.Message
	case f.Cause == lifecycle.APIUnserved:
		return "has a manifest of " + needNames(f.Missing) + ", which the cluster does not serve"
	case f.Conflict != nil:
		return conflictText(f.Conflict)
	case f.Cause == lifecycle.NotAdmitted:
		return "has an object that " + refuser(f.Refusal) + " refuses"
	case f.Cause == lifecycle.SelectorRefused:
		return fmt.Sprintf("changes the selector of the Deployment %s, which the API server refuses", phrase.And(f.Deployments))
	case len(f.Obstacles) == 0:
		return extensionCauses[f.Cause]
	}
	first := f.Obstacles[0]
	if first.Kind != fit.SchemaNarrowed {
		return obstacle.Predicate(first) + " (" + obstacle.RuleID(first.Kind) + ")"
	}
	narrowed := group.Filter(f.Obstacles, func(o fit.Obstacle) bool { return o.Kind == fit.SchemaNarrowed })
	return fmt.Sprintf("changes schemas on the cluster in ways that OLM v1's preflight refuses: %s (%s)",
		phrase.And(phrase.Few(group.Map(narrowed, obstacle.Detail), 6)), obstacle.RuleID(first.Kind))
}

var extensionCauses = map[lifecycle.ExtensionCause]string{
	lifecycle.CatalogNotServed: "is asked for from a catalog that is not served",
	lifecycle.PullFailed:       "has an image that cannot be pulled",
	lifecycle.Unsupported:      "is a bundle that OLM v1 does not support",
	lifecycle.PreflightRefused: "changes a CRD on the cluster in a way that OLM v1's preflight refuses",
	lifecycle.NamespaceMissing: "goes into the extension's namespace, which does not exist",
	lifecycle.ApplyFailed:      "has an object that the API server refuses",
	lifecycle.RightsMissing:    "takes rights that the extension's service account lacks",
	lifecycle.Unrecognised:     "has failed before, for a cause that olmsim does not recognise",
}

// ObjectNames gives "the CRD a and the ClusterRole b".
func ObjectNames(objects []lifecycle.Object) string {
	return phrase.And(group.Map(group.By(objects, func(o lifecycle.Object) string { return o.Kind }), func(alike []lifecycle.Object) string {
		kind := strings.Replace(alike[0].Kind, fit.CRDKind, "CRD", 1)
		return "the " + phrase.Agree(len(alike), kind, kind+"s") + " " + strings.Join(group.Map(alike, func(o lifecycle.Object) string { return o.Name }), ", ")
	}))
}

func conflictText(c *lifecycle.Conflict) string {
	text := "has " + ObjectNames(c.Objects) + ", which "
	switch {
	case c.Extension != "":
		return text + "the extension " + c.Extension + " has installed"
	case c.Release != nil:
		return text + fmt.Sprintf("the Helm release %s%s has", c.Release.Name, phrase.If(c.Release.Namespace != "", " in "+c.Release.Namespace))
	case len(c.UnderV0) > 0:
		csvs := group.Map(c.UnderV0, func(r lifecycle.Rival) string { return r.CSV + phrase.If(r.Namespace != "", " in "+r.Namespace) })
		return text + "OLM v0 has installed for " + phrase.And(phrase.Few(csvs, 3))
	}
	return text + phrase.Agree(len(c.Objects), "exists", "exist") + " already, and OLM v1 takes over nothing that it has not made"
}

func evidenceV1(p *problem.Problem) []string {
	message := p.Catalog.Message
	switch x := p.Extension; {
	case p.Forecast != nil:
	case p.Fault != nil:
		message = p.Fault.Message
	case x != nil && x.Seen != nil:
		message = x.Seen.Message
	}
	if message == "" {
		return nil
	}
	return []string{objectName(p.Object) + ": " + phrase.OneLine(message)}
}

// hintsV1 has what may help beside the remedies. Every error without a remedy gets one.
func hintsV1(p *problem.Problem, a advice.Advice) []string {
	if p.Code == problem.ExtensionInvalid {
		return []string{"a ClusterExtension needs spec.namespace, spec.source.sourceType: Catalog, and spec.source.catalog.packageName"}
	}
	if p.Object.Kind == problem.KindClusterCatalog {
		return []string{"once it is mended, extensions upgrade at once, and OLM v1 deletes any CRD that a next release lacks: diagnose --with names those"}
	}
	f := p.Fault
	if f == nil {
		return nil
	}
	var out []string
	if hint := hintForCause(p); hint != "" {
		out = append(out, hint)
	}
	switch {
	case p.Extension.NotLoaded && f.Cause != lifecycle.CatalogNotServed && !f.Cause.Outside():
		out = append(out, "give the catalogs with --with, to see which releases there are and what each would do")
	case len(out)+len(a.Remedies) == 0 && !a.Hints.MendCatalog:
		out = append(out, "no other release, channel or catalog that was tried gets further")
	}
	if crds := a.Hints.CRDs; len(crds) > 0 && len(a.Remedies) == 0 || len(crds) > 0 && p.Extension.Installed == nil {
		out = append(out, "do not delete the extension to start again: OLM v1 would delete "+CRDNames(crds)+" with it, and all resources of that")
	} else if len(a.Remedies) == 0 && p.Extension.Current() != nil {
		out = append(out, "do not delete the extension to start again: OLM v1 would delete its CRDs with it, and all their resources")
	}
	return out
}

func hintForCause(p *problem.Problem) string {
	switch f := p.Fault; {
	case f.Cause == lifecycle.Unsupported:
		return "only its authors can change that; OLM v0 may install it"
	case f.Cause == lifecycle.CatalogTie:
		return "a higher spec.priority on one ClusterCatalog ends the tie too, for every extension"
	case f.Cause == lifecycle.ApplyFailed && p.Extension.Installed != nil && !p.Extension.SelfCertified:
		return "a fix that only replaces this release is never reached: its authors must give it a skipRange from the installed one"
	case f.Cause == lifecycle.SelectorRefused && p.Forecast != nil:
		return "it goes through if the Deployment is deleted once OLM has tried: olmsim plan has the steps"
	case f.Cause == lifecycle.Unrecognised:
		return "the extension's condition Progressing has the whole message, and operator-controller's log may have more"
	case f.Conflict == nil:
	case f.Conflict.Extension != "":
		return "two extensions cannot share an object, and taking it from " + f.Conflict.Extension + " would break that one"
	case f.Conflict.Release != nil:
		return "uninstalling that Helm release may delete the CRD with its resources: annotate it helm.sh/resource-policy=keep first, and afterwards take away its meta.helm.sh annotations"
	case len(f.Conflict.UnderV0) > 0:
		return "an operator belongs to one OLM at a time: olmsim v1-readiness says what a move takes"
	}
	return ""
}
