package collect

import (
	"slices"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

type clusterVersion struct {
	Object
	Spec struct {
		Channel string `json:"channel"`
	} `json:"spec"`
	Status struct {
		Conditions   []condition `json:"conditions"`
		Capabilities struct {
			Known   []string `json:"knownCapabilities"`
			Enabled []string `json:"enabledCapabilities"`
		} `json:"capabilities"`
	} `json:"status"`
}

// An update is an entry of a ClusterVersion's history, which has the newest first.
type update struct {
	State   string        `json:"state"`
	Version document.Text `json:"version"`
}

// readClusterVersion takes the last version that was rolled out in full. A manifest has none.
func (s *Snapshot) readClusterVersion(v document.Value) error {
	if err := read(v, &s.clusterVersions); err != nil {
		return err
	}
	history, err := document.Decode[[]update](v.Field("status").Field("history"))
	if err != nil {
		return err
	}
	current := textOf(v.Field("status").Field("desired").Field("version"))
	completed := slices.IndexFunc(history, func(u update) bool { return u.State == "Completed" })
	if completed >= 0 {
		current = string(history[completed].Version)
	}
	if completed > 0 {
		s.gapf("the cluster was on its way from OpenShift %s to %s", current, history[0].Version)
	}
	if err := s.setVersions("", current, v.File); err != nil {
		return v.Errorf("%v", err)
	}
	return nil
}

type operatorHub struct {
	Object
	Spec cluster.OperatorHub `json:"spec"`
}

// A mirrorSet is an ImageDigestMirrorSet, an ImageTagMirrorSet or an ImageContentSourcePolicy.
// Each has one of the three lists.
type mirrorSet struct {
	Object
	Spec struct {
		ByDigest     []mirrorRule `json:"imageDigestMirrors"`
		ByTag        []mirrorRule `json:"imageTagMirrors"`
		ByRepository []mirrorRule `json:"repositoryDigestMirrors"`
	} `json:"spec"`
}

type mirrorRule struct {
	Source       string   `json:"source"`
	Mirrors      []string `json:"mirrors"`
	SourcePolicy string   `json:"mirrorSourcePolicy"`
}

func (s *Snapshot) addOpenShiftSettings(p *cluster.Profile) {
	for _, version := range s.clusterVersions.sorted() {
		p.ClusterVersion.Channel = version.Spec.Channel
		if capabilities := version.Status.Capabilities; len(capabilities.Known) > 0 {
			isEnabled := func(name string) bool { return slices.Contains(capabilities.Enabled, name) }
			p.ClusterVersion.DisabledCapabilities = slices.DeleteFunc(slices.Clone(capabilities.Known), isEnabled)
		}
		if c, _ := findCondition(version.Status.Conditions, "Upgradeable"); c.Status == "False" {
			p.ClusterVersion.NotUpgradeable = &cluster.Condition{Reason: c.Reason, Message: c.Message}
		}
	}
	for _, hub := range s.operatorHubs.sorted() {
		p.OperatorHub = hub.Spec
	}
	for _, set := range slices.Concat(s.digestMirrorSets.sorted(), s.sourcePolicies.sorted(), s.tagMirrorSets.sorted()) {
		addMirrors(p, set.Spec.ByDigest, false)
		addMirrors(p, set.Spec.ByRepository, false)
		addMirrors(p, set.Spec.ByTag, true)
		s.check(set.Object, cluster.Profile{ImageMirrors: p.ImageMirrors})
	}
}

// addMirrors joins the rules for one source, as the cluster does.
func addMirrors(p *cluster.Profile, rules []mirrorRule, byTag bool) {
	for _, rule := range rules {
		source := withoutLogin(rule.Source)
		i := slices.IndexFunc(p.ImageMirrors, func(m cluster.ImageMirror) bool { return m.Source == source && m.ByTag == byTag })
		if i < 0 {
			i = len(p.ImageMirrors)
			p.ImageMirrors = append(p.ImageMirrors, cluster.ImageMirror{Source: source, ByTag: byTag})
		}
		entry := &p.ImageMirrors[i]
		entry.Mirrors = group.Distinct(append(entry.Mirrors, group.Map(rule.Mirrors, withoutLogin)...))
		if rule.SourcePolicy == "NeverContactSource" {
			entry.NeverContactSource = true
		}
	}
}
