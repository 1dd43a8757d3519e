package cluster

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
)

// Code names a kind of reason why a bundle cannot be installed.
type Code string

// The reasons that lie in a bundle and the cluster alone.
const (
	MinKubeVersion   Code = "min-kube-version"
	NativeAPI        Code = "native-api"
	APINotServed     Code = "api-not-served"
	InstallMode      Code = "install-mode"
	OpenShiftRelease Code = "openshift-version"
	Architecture     Code = "architecture"
)

// Reason is one thing that keeps a bundle off a cluster.
type Reason struct {
	Code Code
	// Message continues a sentence that starts with the bundle: "needs Kubernetes 1.20.0, cluster is 1.19.0".
	Message string
	// Missing is set where installing this API on the cluster would do away with the reason.
	Missing catalog.API
	// Unlisted is set where the catalogs for this cluster would not have the bundle at all.
	Unlisted bool
	// Detail has the facts that the other fields are filled from.
	Detail reason.Detail
}

func newReason(code Code, detail reason.Detail) Reason {
	r := Reason{Code: code, Message: detail.String(), Unlisted: detail.Kind == reason.OpenShiftUnlisted, Detail: detail}
	if detail.Kind == reason.NativeAPI && !detail.Absence.Builtin {
		r.Missing = detail.API
	}
	return r
}

// Fit is the verdict on a bundle. It fits if there are no reasons: unknown is not unfit.
type Fit struct {
	Reasons []Reason
	// Doubts are what may still go wrong.
	Doubts []reason.Detail
}

func (f *Fit) refuse(code Code, detail reason.Detail) {
	if !slices.ContainsFunc(f.Reasons, func(r Reason) bool { return r.Detail == detail }) {
		f.Reasons = append(f.Reasons, newReason(code, detail))
	}
}

func (f *Fit) doubt(detail reason.Detail) {
	if !slices.Contains(f.Doubts, detail) {
		f.Doubts = append(f.Doubts, detail)
	}
}

// Unchecked lists what Fit cannot judge about these bundles for lack of data.
func (c *Cluster) Unchecked(bundles []*catalog.Bundle) []string {
	if len(bundles) == 0 {
		return nil
	}
	if c == nil {
		return []string{"whether bundles can run, because no cluster was given"}
	}
	var withoutCSV, withoutManifests []string
	for _, b := range bundles {
		if b.CSV == nil {
			withoutCSV = append(withoutCSV, b.Name)
		} else if len(b.Manifests) == 0 {
			withoutManifests = append(withoutManifests, b.Name)
		}
	}
	var unchecked []string
	if len(withoutCSV) > 0 {
		unchecked = append(unchecked, "anything about the cluster, for "+nameOrCount(withoutCSV)+" (no CSV metadata in the catalog)")
	}
	if len(withoutManifests) > 0 {
		unchecked = append(unchecked, "removed APIs, for "+nameOrCount(withoutManifests)+" (no manifests in the catalog)")
	}
	return unchecked
}

func nameOrCount(bundles []string) string {
	if len(bundles) > 2 {
		return phrase.Count(len(bundles), "bundle")
	}
	return phrase.And(bundles)
}
