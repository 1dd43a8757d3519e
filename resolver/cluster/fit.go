package cluster

import (
	"fmt"
	"math"
	"slices"

	"github.com/coreos/go-semver/semver"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/declared"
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
}

// Fit is the verdict on a bundle. It fits if there are no reasons: unknown is not unfit.
type Fit struct {
	Reasons []Reason
	// Doubts are what may still go wrong, worded like a reason's message.
	Doubts []string
}

func (f *Fit) refuse(code Code, format string, args ...any) *Reason {
	reason := Reason{Code: code, Message: fmt.Sprintf(format, args...)}
	i := slices.IndexFunc(f.Reasons, func(r Reason) bool { return r.Message == reason.Message })
	if i < 0 {
		i, f.Reasons = len(f.Reasons), append(f.Reasons, reason)
	}
	return &f.Reasons[i]
}

func (f *Fit) doubt(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.Doubts, text) {
		f.Doubts = append(f.Doubts, text)
	}
}

// Fit decides whether a bundle can run on the cluster, leaving its dependencies aside.
// The reasons that stop an installation come before those that let it proceed.
func (c *Cluster) Fit(b *catalog.Bundle) Fit {
	var f Fit
	if c == nil {
		return f
	}
	if !c.kube.IsZero() {
		c.fitManifests(b, &f)
		c.fitKubeVersion(b, &f)
		c.fitNativeAPIs(b, &f)
	}
	c.fitInstallModes(b, &f)
	c.fitOpenShift(b, &f)
	c.fitOpenShiftRange(b, &f)
	c.fitArchitectures(b, &f)
	c.doubtKinds(b, &f)
	return f
}

// Unchecked lists what Fit cannot judge about these bundles for lack of data.
func (c *Cluster) Unchecked(bundles []*catalog.Bundle) []string {
	if len(bundles) == 0 {
		return nil
	}
	if c == nil {
		return []string{"whether bundles can run, because no cluster was given"}
	}
	lacking := func(lacks func(*catalog.Bundle) bool) string {
		var names []string
		for _, b := range bundles {
			if lacks(b) {
				names = append(names, b.Name)
			}
		}
		if len(names) > 2 {
			return phrase.Count(len(names), "bundle")
		}
		return phrase.And(names)
	}
	var unchecked []string
	if names := lacking(func(b *catalog.Bundle) bool { return b.CSV == nil }); names != "" {
		unchecked = append(unchecked, "anything about the cluster, for "+names+" (no CSV metadata in the catalog)")
	}
	if names := lacking(func(b *catalog.Bundle) bool { return b.CSV != nil && len(b.Manifests) == 0 }); names != "" {
		unchecked = append(unchecked, "removed APIs, for "+names+" (no manifests in the catalog)")
	}
	return unchecked
}

func (c *Cluster) fitKubeVersion(b *catalog.Bundle, f *Fit) {
	least, err := declared.MinKube(b)
	if err != nil {
		f.refuse(MinKubeVersion, "has the minKubeVersion %q, which OLM cannot parse: it must be MAJOR.MINOR.PATCH", b.CSV.MinKubeVersion)
	}
	if least == nil {
		return
	}
	server := semver.Version{Major: 1, Minor: int64(c.kube.minor), Patch: int64(c.kube.patch)}
	if c.kube.patch == anyPatch {
		server.Patch = math.MaxInt64
	}
	if server.LessThan(*least) {
		f.refuse(MinKubeVersion, "needs Kubernetes %s, cluster is %s", least, c.kube)
	} else if c.kube.patch == anyPatch && least.Major == 1 && least.Minor == server.Minor && least.Patch > 0 {
		f.doubt("needs Kubernetes %s; the cluster's patch was not given, and is assumed to be the latest", least)
	}
}

func (c *Cluster) fitNativeAPIs(b *catalog.Bundle, f *Fit) {
	if b.CSV == nil {
		return
	}
	for _, api := range b.CSV.NativeAPIs {
		switch {
		case c.Serves(api):
		case builtin().groups[api.Group]:
			f.refuse(NativeAPI, "needs the API %s, %s", api, builtin().absence(api, c.kube.minor))
		default:
			f.refuse(NativeAPI, "needs the API %s, which the cluster does not serve", api).Missing = api
		}
	}
}

func (c *Cluster) doubtKinds(b *catalog.Bundle, f *Fit) {
	if len(c.apiVersions) == 0 {
		return
	}
	apis := group.Map(b.Requirements, func(r *catalog.Requirement) catalog.API { return r.API })
	if b.CSV != nil {
		apis = append(apis, b.CSV.NativeAPIs...)
	}
	for _, api := range apis {
		if c.presumablyServes(api) {
			f.doubt("needs the API %s; the cluster serves %s, and is assumed to have that kind in it", api, api.GroupVersion())
		}
	}
}

// convertedKinds are those whose apiVersion does not matter, because OLM decodes and resends them.
var convertedKinds = []string{
	"ClusterServiceVersion", "Secret", "ConfigMap", "Service", "ServiceAccount",
	"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding",
}

func (c *Cluster) fitManifests(b *catalog.Bundle, f *Fit) {
	for _, m := range b.Manifests {
		switch {
		case m.API.Version == "" || !m.Direct && slices.Contains(convertedKinds, m.API.Kind) || c.Serves(m.API) || slices.Contains(b.APIs, m.API):
		case builtin().groups[m.API.Group]:
			f.refuse(APINotServed, "has a manifest of %s, %s", m.API, builtin().absence(m.API, c.kube.minor))
		default:
			f.doubt("has a manifest of %s: the install fails unless the cluster serves that API", m.API)
		}
	}
}

func (c *Cluster) fitInstallModes(b *catalog.Bundle, f *Fit) {
	if b.CSV == nil || b.CSV.InstallModes == nil {
		return
	}
	for _, mode := range c.installModes {
		if !slices.Contains(b.CSV.InstallModes, mode) {
			f.refuse(InstallMode, "lacks the install mode %s, which the namespace's OperatorGroup needs", mode)
		}
	}
}

func (c *Cluster) fitOpenShift(b *catalog.Bundle, f *Fit) {
	if !c.IsOpenShift() || len(b.MaxOpenShiftVersion) == 0 {
		return
	}
	if limit, _ := declared.MaxOpenShift(b); limit != nil && compareOpenShift(c.openShift.release, release{limit.Major, limit.Minor}) > 0 {
		f.refuse(OpenShiftRelease, "needs OpenShift %s or older%s, cluster is %s", limit, misreading(limit), c.openShift)
	} else if refusal := c.Refuses(b, false); refusal != "" {
		f.doubt("%s", refusal)
	}
}

func (c *Cluster) fitOpenShiftRange(b *catalog.Bundle, f *Fit) {
	if !c.IsOpenShift() {
		return
	}
	compare := func(l *declared.OpenShiftLimit) int {
		return compareOpenShift(c.openShift.release, release{l.Major, l.Minor})
	}
	switch r, err := declared.OpenShiftVersions(b); {
	case err != nil:
		f.doubt("%v", err)
	case r != nil && (compare(r.First) < 0 || r.Last != nil && compare(r.Last) > 0):
		f.refuse(OpenShiftRelease, "is published for OpenShift %s, cluster is %s", b.OpenShiftVersions, c.openShift).Unlisted = true
	}
}

func (c *Cluster) fitArchitectures(b *catalog.Bundle, f *Fit) {
	if b.CSV == nil || len(b.CSV.Architectures) == 0 || len(c.architectures) == 0 {
		return
	}
	supported := b.CSV.Architectures
	if !slices.ContainsFunc(supported, func(a string) bool { return slices.Contains(c.architectures, a) }) {
		f.refuse(Architecture, "needs %s nodes, cluster has %s", phrase.Or(supported), phrase.And(c.architectures))
	}
}
