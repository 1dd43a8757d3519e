// Package reason holds the facts behind a verdict on a bundle and a cluster, and words them.
//
// Nothing in it is promised.
package reason

import "github.com/olmsim/olmsim/catalog"

// Kind tells what a Detail is about, and so which of its fields are set.
type Kind int

// The kinds that make a bundle unfit.
const (
	KubeTooOld        Kind = iota + 1 // Wants is the minKubeVersion, Has the cluster's version
	KubeUnreadable                    // Wants is the minKubeVersion as written
	NativeAPI                         // API and Absence
	ManifestAPI                       // API and Absence
	InstallMode                       // Wants is the mode that the OperatorGroup needs
	OpenShiftTooNew                   // Wants is the olm.maxOpenShiftVersion, Has the cluster's version; Written
	OpenShiftUnlisted                 // Wants is the com.redhat.openshift.versions, Has the cluster's version
	Architecture                      // Wants and Has list architectures
	KindTooNew                        // API; Wants is the first OpenShift whose OLM installs the kind
)

// The kinds that leave a doubt.
const (
	PatchAssumed    Kind = iota + 100 // Wants is the minKubeVersion
	KindAssumed                       // API
	ManifestUnknown                   // API
	RangeUnreadable                   // Fault
	LimitReached                      // Wants is the olm.maxOpenShiftVersion; Written
	LimitUnreadable                   // Fault
	LimitNotForV1                     // Wants is the olm.maxOpenShiftVersion as written
	KindNeedsPatch                    // API; Wants is the first OpenShift whose OLM installs the kind in every patch
)

// The kinds for which OLM v1 refuses a bundle.
const (
	APIServiceUnderV1 Kind = iota + 200
	ModeUnderV1
	NoV1              // Wants is the first OpenShift that supports OLM v1
	WebhookUnderV1    // Wants is the first OpenShift whose OLM v1 takes webhooks
	ConversionUnderV1 // Has lists the install modes besides AllNamespaces
)

// NoProvider is the kind for a required API that nothing in the catalogs provides. It sets API.
const NoProvider Kind = 300

// Detail is one fact that stands between a bundle and a cluster.
type Detail struct {
	Kind       Kind
	Wants, Has string
	// Written is how the author wrote Wants, where OLM reads it as something else.
	Written string
	API     catalog.API
	Absence Absence
	// Fault is the parser's complaint about a declaration, as a predicate of the bundle.
	Fault string
}

// BlocksClusterUpgrade reports whether OpenShift starts no minor upgrade while the bundle is installed.
func (d Detail) BlocksClusterUpgrade() bool {
	return d.Kind == LimitReached || d.Kind == LimitUnreadable || d.Kind == LimitNotForV1
}

// Absence is why a cluster does not serve an API.
type Absence struct {
	// Builtin is set for an API in one of Kubernetes' own groups.
	Builtin bool
	// Introduced is the later minor that brings the API, and Removed the one that took it away.
	// Both are 0 for an API that no version serves by default.
	Introduced, Removed int
	// Successor is the group and version that serves the kind now, if there is one.
	Successor string
	// Capability is that of OpenShift which would bring the API, and is off.
	Capability string
}

// IsOfManifest reports whether a doubt is about the API of one of the bundle's manifests.
func (d Detail) IsOfManifest() bool { return d.Kind == ManifestUnknown }
