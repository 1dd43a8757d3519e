package cluster

import (
	"math"
	"slices"

	"github.com/coreos/go-semver/semver"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
)

// Fit decides whether a bundle can run on the cluster, leaving its dependencies aside.
// The reasons that stop an installation come before those that let it proceed.
func (c *Cluster) Fit(b *catalog.Bundle) Fit {
	var f Fit
	if c == nil {
		return f
	}
	if !c.kube.IsZero() {
		c.fitManifests(b, &f)
		c.fitKinds(b, &f)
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

func (c *Cluster) fitKubeVersion(b *catalog.Bundle, f *Fit) {
	least, err := b.MinKube()
	if err != nil {
		f.refuse(MinKubeVersion, reason.Detail{Kind: reason.KubeUnreadable, Wants: b.CSV.MinKubeVersion})
	}
	if least == nil {
		return
	}
	server := semver.Version{Major: 1, Minor: int64(c.kube.minor), Patch: int64(c.kube.patch)}
	if c.kube.patch == anyPatch {
		server.Patch = math.MaxInt64
	}
	needsPatch := least.Major == 1 && least.Minor == server.Minor && least.Patch > 0
	switch {
	case server.LessThan(*least):
		f.refuse(MinKubeVersion, reason.Detail{Kind: reason.KubeTooOld, Wants: least.String(), Has: c.kube.String()})
	case needsPatch && c.kube.patch == anyPatch:
		f.doubt(reason.Detail{Kind: reason.PatchAssumed, Wants: least.String()})
	}
}

func (c *Cluster) fitNativeAPIs(b *catalog.Bundle, f *Fit) {
	if b.CSV == nil {
		return
	}
	for _, api := range b.CSV.NativeAPIs {
		if !c.Serves(api) {
			f.refuse(NativeAPI, reason.Detail{Kind: reason.NativeAPI, API: api, Absence: c.absence(api)})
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
			f.doubt(reason.Detail{Kind: reason.KindAssumed, API: api})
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
		converted := !m.Direct && slices.Contains(convertedKinds, m.API.Kind)
		if m.API.Version == "" || converted || c.Serves(m.API) || slices.Contains(b.APIs, m.API) {
			continue
		}
		if absence := c.absence(m.API); absence.Builtin || absence.Capability != "" {
			f.refuse(APINotServed, reason.Detail{Kind: reason.ManifestAPI, API: m.API, Absence: absence})
		} else {
			f.doubt(reason.Detail{Kind: reason.ManifestUnknown, API: m.API})
		}
	}
}

// fitKinds is about the kinds that the OLM of an older OpenShift does not install.
func (c *Cluster) fitKinds(b *catalog.Bundle, f *Fit) {
	if !c.IsOpenShift() {
		return
	}
	for _, m := range b.Manifests {
		switch kind := Feature(m.API.Kind); {
		case m.Direct:
		case c.Lacks(kindInBundle + kind):
			f.refuse(APINotServed, reason.Detail{Kind: reason.KindTooNew, API: m.API, Wants: (kindInBundle + kind).Since()})
		case c.Lacks(kindInEveryPatch + kind):
			f.doubt(reason.Detail{Kind: reason.KindNeedsPatch, API: m.API, Wants: (kindInEveryPatch + kind).Since()})
		}
	}
}

func (c *Cluster) fitInstallModes(b *catalog.Bundle, f *Fit) {
	if b.CSV == nil || b.CSV.InstallModes == nil {
		return
	}
	for _, mode := range c.installModes {
		if !slices.Contains(b.CSV.InstallModes, mode) {
			f.refuse(InstallMode, reason.Detail{Kind: reason.InstallMode, Wants: mode})
		}
	}
}

func (c *Cluster) fitOpenShift(b *catalog.Bundle, f *Fit) {
	if !c.IsOpenShift() || len(b.MaxOpenShiftVersion) == 0 {
		return
	}
	limit, _ := b.MaxOpenShift()
	if limit != nil && c.compareToLimit(limit) > 0 {
		detail := limitDetail(reason.OpenShiftTooNew, limit)
		detail.Has = c.openShift.String()
		f.refuse(OpenShiftRelease, detail)
	} else if block, blocks := c.UpgradeBlock(b, olm.V0); blocks {
		f.doubt(block.Detail)
	}
}

func (c *Cluster) fitOpenShiftRange(b *catalog.Bundle, f *Fit) {
	if !c.IsOpenShift() {
		return
	}
	r, err := b.OpenShiftRange()
	if err != nil {
		f.doubt(reason.Detail{Kind: reason.RangeUnreadable, Fault: err.Error()})
	}
	if r == nil {
		return
	}
	if c.compareToLimit(r.First) < 0 || r.Last != nil && c.compareToLimit(r.Last) > 0 {
		f.refuse(OpenShiftRelease, reason.Detail{Kind: reason.OpenShiftUnlisted, Wants: b.OpenShiftVersions, Has: c.openShift.String()})
	}
}

func (c *Cluster) fitArchitectures(b *catalog.Bundle, f *Fit) {
	if b.CSV == nil || len(b.CSV.Architectures) == 0 || len(c.architectures) == 0 {
		return
	}
	supported := b.CSV.Architectures
	if !slices.ContainsFunc(supported, func(a string) bool { return slices.Contains(c.architectures, a) }) {
		f.refuse(Architecture, reason.Detail{Kind: reason.Architecture, Wants: phrase.Or(supported), Has: phrase.And(c.architectures)})
	}
}
