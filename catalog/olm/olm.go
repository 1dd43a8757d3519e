// Package olm says how the generations of OLM differ.
//
// Code that depends on a difference asks for that difference by name, and does not compare
// generations, except to set one beside the default. What a generation does with a cluster is its
// controller, in package lifecycle.
package olm

import (
	"regexp"
	"slices"
)

// Generation is a generation of OLM. The zero value is V0.
type Generation int

// The generations.
const (
	V0 Generation = iota
	V1
)

// All returns every generation, oldest first.
func All() []Generation { return []Generation{V0, V1} }

// Named returns the generation that String gives a name. Any other name stands for V0.
func Named(name string) Generation {
	return Generation(max(0, slices.IndexFunc(All(), func(g Generation) bool { return g.String() == name })))
}

// String gives v0 or v1.
func (g Generation) String() string { return g.Words().Name }

// UsesExtensions reports whether operators are asked for by ClusterExtensions, and not by Subscriptions.
func (g Generation) UsesExtensions() bool { return g == V1 }

// IsNamespaced reports whether its operators and catalogs each belong to a namespace. Otherwise a
// package is installed once, and watches the whole cluster.
func (g Generation) IsNamespaced() bool { return g == V0 }

// FollowsReplacesChain reports whether it ranks a channel by the replaces chain, and never moves to
// an entry that is skipped or off that chain. Otherwise it ranks every entry, by version.
func (g Generation) FollowsReplacesChain() bool { return g == V0 }

// ResolvesTogether reports whether one resolution covers a whole namespace, so that its operators
// move in the same rounds, and one that fails blocks the rest. Otherwise each stands alone.
func (g Generation) ResolvesTogether() bool { return g == V0 }

// InstallsDependencies reports whether it installs what a bundle requires.
func (g Generation) InstallsDependencies() bool { return g == V0 }

// RefusesAfterChoosing reports whether it may turn down the bundle that it has chosen, and then tries no other.
func (g Generation) RefusesAfterChoosing() bool { return g == V1 }

// PinsByVersion reports whether an operator is held back by its version range. Otherwise that takes
// Manual approval and, for a first install, a startingCSV.
func (g Generation) PinsByVersion() bool { return g == V1 }

// CreatesCSVs reports whether it installs through an InstallPlan and a CSV on the cluster, so that
// the CSV's schema and requirements apply. Otherwise it renders the bundle's objects itself.
func (g Generation) CreatesCSVs() bool { return g == V0 }

// UnpacksIntoConfigMap reports whether a bundle must fit into a ConfigMap.
func (g Generation) UnpacksIntoConfigMap() bool { return g == V0 }

// ComparesSchemas reports whether it refuses an upgrade for what a CRD's new schema could reject.
// Otherwise it only tests the custom resources that exist.
func (g Generation) ComparesSchemas() bool { return g == V1 }

// DeletesDroppedCRDs reports whether an upgrade deletes a CRD that the new release lacks, with its resources.
func (g Generation) DeletesDroppedCRDs() bool { return g == V1 }

// InstallsCRDsFirst reports whether a bundle's CRDs are served before it looks at the other manifests.
// Otherwise it tries them all at once, in a dry run.
func (g Generation) InstallsCRDsFirst() bool { return g == V0 }

// AlsoInstalls reports whether it installs a kind of manifest that not every generation does.
func (g Generation) AlsoInstalls(kind string) bool { return g == V1 && kind == "PodMonitor" }

var plainMinor = regexp.MustCompile(`^\d+\.\d+$`)

// ReadsOpenShiftLimit reports whether it takes an olm.maxOpenShiftVersion that parses, as that is written.
func (g Generation) ReadsOpenShiftLimit(written string) bool {
	return g == V0 || plainMinor.MatchString(written)
}
