// Package cluster describes a cluster (its versions, the APIs that it serves and what is installed
// on it) and decides whether a bundle fits it.
package cluster

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
)

// Cluster is what decides whether a bundle can run. It is never changed once made.
// A nil Cluster is no cluster: every bundle fits it, and it serves no API.
type Cluster struct {
	kube          KubeVersion
	openShift     OpenShiftVersion
	architectures []string
	apis          map[catalog.API]bool
	apiVersions   []string
	// disabled has the capabilities of OpenShift that are off.
	disabled []string
	// installModes is what the OperatorGroup of the namespace at hand demands.
	installModes []string
}

// Newest returns the newest cluster that is known and that a bundle is meant for: the last
// OpenShift that it declares, or else the newest Kubernetes.
func Newest(b *catalog.Bundle) *Cluster {
	last, _ := b.MaxOpenShift()
	if r, _ := b.OpenShiftRange(); r != nil && r.Last != nil {
		last = r.Last
	}
	if last != nil && !last.Misread {
		if v, err := ParseOpenShiftVersion(last.String()); err == nil && v.Kube().minor < builtin().newest {
			return &Cluster{kube: v.Kube(), openShift: v}
		}
	}
	return &Cluster{kube: kubeMinor(builtin().newest)}
}

// KubeMinor returns N of Kubernetes 1.N, or 0 if the version is unknown.
func (c *Cluster) KubeMinor() int {
	if c == nil {
		return 0
	}
	return c.kube.minor
}

// String names the cluster by its version: "Kubernetes 1.30" or "OpenShift 4.16".
func (c *Cluster) String() string {
	switch {
	case c == nil:
		return ""
	case !c.openShift.IsZero():
		return "OpenShift " + c.openShift.String()
	case !c.kube.IsZero():
		return "Kubernetes " + c.kube.String()
	}
	return "this cluster"
}

// Minor returns the cluster's minor version, which on OpenShift is OpenShift's. It is empty if unknown.
func (c *Cluster) Minor() string {
	switch {
	case c.IsOpenShift():
		return c.openShift.String()
	case c == nil || c.kube.IsZero():
		return ""
	}
	return c.kube.release.String()
}

// HasArchitectures reports whether the architectures of the cluster's nodes are known.
func (c *Cluster) HasArchitectures() bool { return c != nil && len(c.architectures) > 0 }

// IsOpenShift reports whether the cluster is known to be OpenShift.
func (c *Cluster) IsOpenShift() bool { return c != nil && !c.openShift.IsZero() }

// Serves reports whether the cluster serves an API, as far as is known.
func (c *Cluster) Serves(api catalog.API) bool {
	return c != nil && (c.surelyServes(api) || c.presumablyServes(api))
}

func (c *Cluster) surelyServes(api catalog.API) bool {
	return c.apis[api] || builtin().serves(api, c.kube.minor) || c.openShift.serves(api) && c.disabledCapability(api) == ""
}

// absence says why the cluster does not serve an API.
func (c *Cluster) absence(api catalog.API) reason.Absence {
	if capability := c.disabledCapability(api); capability != "" && c.openShift.serves(api) {
		return reason.Absence{Capability: capability}
	}
	return builtin().absence(api, c.kube.minor)
}

// presumablyServes reports whether an API's group and version are served, with kinds that are not known.
func (c *Cluster) presumablyServes(api catalog.API) bool {
	return len(c.apiVersions) > 0 && slices.Contains(c.apiVersions, api.GroupVersion()) && !c.surelyServes(api)
}

// Assumptions lists what the answers for this cluster take on trust.
func (c *Cluster) Assumptions() []string {
	var notes []string
	switch newest := builtin().newest; {
	case c == nil:
	case c.kube.IsZero():
		notes = append(notes, "no Kubernetes version was given, so minKubeVersion, nativeAPIs and removed APIs are not checked")
	case c.kube.minor > newest:
		notes = append(notes, fmt.Sprintf("Kubernetes %s is newer than the newest known; it is assumed to serve the APIs of 1.%d", c.kube.release, newest))
	}
	if c.IsOpenShift() && !c.openShift.exists() {
		notes = append(notes, fmt.Sprintf("%v; it is taken as given", c.openShift.errNoSuchVersion()))
	}
	if c.IsOpenShift() && c.openShift.Kube().minor != c.kube.minor {
		notes = append(notes, fmt.Sprintf("OpenShift %s runs Kubernetes %s, not %s; both are taken as given", c.openShift, c.openShift.Kube(), c.kube))
	}
	return notes
}

// Serving returns the same cluster with more APIs.
func (c *Cluster) Serving(apis ...catalog.API) *Cluster {
	more := *c
	more.apis = map[catalog.API]bool{}
	maps.Copy(more.apis, c.apis)
	for _, api := range apis {
		more.apis[api] = true
	}
	return &more
}

// At returns the same cluster on another version of Kubernetes, and on the OpenShift that runs it.
func (c *Cluster) At(kube KubeVersion) *Cluster {
	moved := *c
	moved.kube = kube
	if c.IsOpenShift() && kube.minor != c.kube.minor {
		moved.openShift = kube.openShift()
		if runs := moved.openShift.Kube(); runs.minor != kube.minor {
			moved.kube = runs
		}
	}
	return &moved
}

// Newer returns the cluster at the latest patch of its own and each later minor, oldest first, up
// to the newest that is known or that one of the bundles asks for.
func (c *Cluster) Newer(bundles []*catalog.Bundle) []*Cluster {
	if c == nil || c.kube.IsZero() {
		return nil
	}
	// A minKubeVersion further ahead than this is a mistake, not a version to move to.
	const horizon = 12
	last := max(builtin().newest, c.kube.minor)
	for _, b := range bundles {
		if v, err := b.MinKube(); err == nil && v != nil && v.Major == 1 && v.Minor <= int64(builtin().newest+horizon) {
			last = max(last, int(v.Minor))
		}
	}
	first := c.kube.minor
	if c.kube.patch == anyPatch {
		first++
	}
	return c.minors(first, last)
}

// Older returns the cluster at each earlier minor, newest first.
func (c *Cluster) Older() []*Cluster {
	if c == nil {
		return nil
	}
	older := c.minors(oldestMinor, min(c.kube.minor-1, builtin().newest))
	slices.Reverse(older)
	return older
}

func (c *Cluster) minors(first, last int) []*Cluster {
	var clusters []*Cluster
	for minor := first; minor <= last; minor++ {
		if moved := c.At(kubeMinor(minor)); moved.kube.minor == minor {
			clusters = append(clusters, moved)
		}
	}
	return clusters
}

// Least names the lowest version of the cluster's minor on which all the bundles run. That is the
// minor itself, unless one of them needs a certain patch.
func (c *Cluster) Least(bundles []*catalog.Bundle) string {
	var patch int64
	for _, b := range bundles {
		if v, err := b.MinKube(); err == nil && v != nil && v.Major == 1 && v.Minor == int64(c.kube.minor) {
			patch = max(patch, v.Patch)
		}
	}
	switch {
	case patch == 0:
		return c.String()
	case c.IsOpenShift():
		return fmt.Sprintf("%s with Kubernetes %s.%d or later", c, c.kube.release, patch)
	}
	return fmt.Sprintf("Kubernetes %s.%d", c.kube.release, patch)
}
