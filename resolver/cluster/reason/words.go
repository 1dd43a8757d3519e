package reason

import (
	"fmt"

	"github.com/olmsim/olmsim/internal/phrase"
)

// String continues a sentence that starts with the bundle: "needs Kubernetes 1.20.0, cluster is 1.19".
func (d Detail) String() string {
	switch d.Kind {
	case KubeTooOld, OpenShiftTooNew, OpenShiftUnlisted:
		return d.General() + ", cluster is " + d.Has
	}
	return d.General()
}

// OrLater is String for the lowest of several minKubeVersions.
func (d Detail) OrLater() string { return d.General() + " or later, cluster is " + d.Has }

// General is String without the cluster's version, so that it holds for a range of clusters.
func (d Detail) General() string {
	const blocks = "blocks every minor upgrade of the cluster"
	switch d.Kind {
	case KubeTooOld:
		return "needs Kubernetes " + d.Wants
	case KubeUnreadable:
		return fmt.Sprintf("has the minKubeVersion %q, which OLM cannot parse: it must be MAJOR.MINOR.PATCH", d.Wants)
	case NativeAPI:
		return fmt.Sprintf("needs the API %s, %s", d.API, d.Absence)
	case ManifestAPI:
		return fmt.Sprintf("has a manifest of %s, %s", d.API, d.Absence)
	case KindTooNew:
		return fmt.Sprintf("has a %s, which OLM installs only from OpenShift %s", d.API.Kind, d.Wants)
	case KindNeedsPatch:
		return fmt.Sprintf("has a %s, which before OpenShift %s only the patches from August 2025 on install", d.API.Kind, d.Wants)
	case InstallMode:
		return fmt.Sprintf("lacks the install mode %s, which the namespace's OperatorGroup needs", d.Wants)
	case OpenShiftTooNew:
		return fmt.Sprintf("needs OpenShift %s or older%s", d.Wants, d.misreading())
	case OpenShiftUnlisted:
		return "is published for OpenShift " + d.Wants
	case Architecture:
		return fmt.Sprintf("needs %s nodes, cluster has %s", d.Wants, d.Has)
	case APIServiceUnderV1:
		return "owns an APIService, which OLM v1 refuses to install"
	case ModeUnderV1:
		return "lacks the install mode AllNamespaces, without which OLM v1 refuses it"
	case NoV1:
		return fmt.Sprintf("needs OpenShift %s for a supported OLM v1", d.Wants)
	case WebhookUnderV1:
		return "has webhooks, which OLM v1 refuses before OpenShift " + d.Wants
	case ConversionUnderV1:
		return fmt.Sprintf("has a conversion webhook and supports %s, which OLM v1 refuses", d.Has)
	case NoProvider:
		return APIs([]Detail{d})
	case PatchAssumed:
		return fmt.Sprintf("needs Kubernetes %s; the cluster's patch was not given, and is assumed to be the latest", d.Wants)
	case KindAssumed:
		return fmt.Sprintf("needs the API %s; the cluster serves %s, and is assumed to have that kind in it", d.API, d.API.GroupVersion())
	case ManifestUnknown:
		return fmt.Sprintf("has a manifest of %s: the install fails unless the cluster serves that API", d.API)
	case RangeUnreadable:
		return d.Fault
	case LimitReached:
		return fmt.Sprintf("has the olm.maxOpenShiftVersion %s%s, which blocks the cluster's next minor upgrade", d.Wants, d.misreading())
	case LimitUnreadable:
		return d.Fault + ", which " + blocks
	case LimitNotForV1:
		return fmt.Sprintf("has the olm.maxOpenShiftVersion %s, which under OLM v1 must be MAJOR.MINOR, and so %s", d.Wants, blocks)
	}
	return ""
}

func (d Detail) misreading() string {
	if d.Written == "" {
		return ""
	}
	return fmt.Sprintf(" (its unquoted %s reaches OLM as %s)", d.Written, d.Wants)
}

// String is a relative clause about the API.
func (a Absence) String() string {
	switch {
	case a.Capability != "":
		return fmt.Sprintf("which the cluster does not serve, as its capability %s is off", a.Capability)
	case !a.Builtin:
		return "which the cluster does not serve"
	case a.Introduced != 0:
		return fmt.Sprintf("which came with Kubernetes 1.%d", a.Introduced)
	case a.Removed == 0:
		return "which Kubernetes does not serve by default"
	case a.Successor == "":
		return fmt.Sprintf("which Kubernetes 1.%d removed", a.Removed)
	}
	return fmt.Sprintf("which Kubernetes 1.%d removed in favour of %s", a.Removed, a.Successor)
}

// APIs words several details that differ only in their API, and are of the kind NativeAPI or NoProvider.
func APIs(details []Detail) string {
	var apis []string
	for _, d := range details {
		apis = append(apis, d.API.String())
	}
	why := details[0].Absence.String()
	if details[0].Kind == NoProvider {
		why = "which nothing in the catalogs provides"
	}
	return fmt.Sprintf("needs the %s %s, %s", phrase.Agree(len(apis), "API", "APIs"), phrase.And(apis), why)
}
