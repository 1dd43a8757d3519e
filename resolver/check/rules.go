package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

// Rule is one kind of check.
type Rule struct {
	ID string
	// Severity is the highest that its findings have.
	Severity finding.Severity
	// Optional is set for a rule that runs only when it is named.
	Optional bool
	// Doc says what it finds.
	Doc string

	// needs has the data without which the report says that the rule could not do all of its work.
	needs []*need
	// perRelease is set for a rule about single releases. It says less about those that nobody can still be sent to.
	perRelease bool
	// repeats has the rules that can find the same thing, and then say it better.
	repeats []*Rule

	// run looks at one package, and runOnCatalogs at what belongs to none. Either may be nil.
	run, runOnCatalogs func(*pass)
}

// Rules returns every rule for catalogs and releases.
func Rules() []*Rule {
	return []*Rule{
		invalidCatalog,
		channelHeads,
		channelCycle,
		invalidRange,
		invalidMinKubeVersion,
		invalidMaxOpenShiftVersion,
		templateImages,
		templateDrift,
		releasePipeline,

		stranded,
		replacesUnknown,
		unresolvable,
		channelDeadEnd,
		csvEdgeIgnored,
		installModeDropped,
		installModesClash,
		versionRegression,
		versionGap,
		deprecatedDefault,
		policyJump,
		policyRegistry,

		minKubeVersion,
		nativeAPI,
		apiNotServed,
		openShiftVersion,
		architecture,
		blockedUpgrade,

		nextCatalogGap,

		publishedBundleChanged,
		publishedBundleRemoved,
		channelRemoved,
		upgradePathLost,
		releaseBelowHead,

		crdScopeChanged,
		crdImmutableField,
		crdStoredVersionRemoved,
		crdSchemaNarrowed,
		crdRemoved,
		crdCopiesDiffer,
		deploymentSelectorChanged,
		bindingRoleChanged,
		immutableFieldChanged,
		workloadRecreated,
		rollbackUnsafe,

		invalidCSV,
		invalidWebhook,
		ownedCRDMissing,
		requiredCRDUnlisted,
		invalidWorkload,
		invalidCRD,
		invalidObject,
		unsupportedKind,
		bundleTooLarge,
		relatedImageEmpty,
		refusedByV1,
		bundleValidation,
		podReferenceMissing,
		sccRefused,
		bindingNamespaceFixed,
		conversionUnserved,
		rbacFinalizers,
		rbacIncomplete,
	}
}

// Select returns the rules named in only or, if it is empty, all that are not optional; with those
// named in enable, and without those named in skip.
func Select(only, enable, skip []string) ([]*Rule, error) {
	return selectFrom(Rules(), only, enable, skip)
}

func selectFrom(rules []*Rule, only, enable, skip []string) ([]*Rule, error) {
	for _, id := range slices.Concat(only, enable, skip) {
		if err := checkID(id); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(rules, func(r *Rule) bool {
		named := slices.Contains(only, r.ID) || slices.Contains(enable, r.ID)
		byDefault := len(only) == 0 && !r.Optional
		return !named && !byDefault || slices.Contains(skip, r.ID)
	}), nil
}

func checkID(id string) error {
	known := group.Map(slices.Concat(Rules(), ImageSetRules()), func(r *Rule) string { return r.ID })
	if !slices.Contains(known, id) {
		return fmt.Errorf("unknown rule %q%s", id, phrase.DidYouMean(id, known))
	}
	return nil
}

// AboutReleases reports whether the rule looks at releases one by one. Edges then matter only in
// that they decide whether OLM still installs a release.
func (r *Rule) AboutReleases() bool { return r.perRelease }
