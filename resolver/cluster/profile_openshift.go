package cluster

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// UpgradeState is what OpenShift's ClusterVersion says of the cluster's own upgrades, and of its capabilities.
type UpgradeState struct {
	// Channel is spec.channel, such as eus-4.18.
	Channel string `json:"channel,omitempty"`
	// NotUpgradeable is the condition Upgradeable, where it is False. It blocks a minor upgrade.
	NotUpgradeable *Condition `json:"notUpgradeable,omitzero"`
	// Reasons are those of NotUpgradeable one by one, where its own stands for several.
	Reasons []string `json:"reasons,omitempty"`
	// DisabledCapabilities are the optional parts of OpenShift that are off, such as Console. Their APIs are not served.
	DisabledCapabilities []string `json:"disabledCapabilities,omitempty"`
}

// The reasons of Upgradeable=False that stand for several, and that of a gate.
const (
	multipleReasons   = "MultipleReasons"
	multipleOperators = "ClusterOperatorsNotUpgradeable"
	adminAckRequired  = "AdminAckRequired"
)

// These match the reasons in the cluster-version operator's messages.
var (
	listedReasons  = regexp.MustCompile(`for multiple reasons: ([\w,]+)`)
	operatorReason = regexp.MustCompile(`Cluster operator \S+ should not be upgraded between [a-z ]+: (?:(\w+): )?`)
)

// readReasons takes the Reasons from the message, which must not have been redacted yet.
func (u *UpgradeState) readReasons() {
	c := u.NotUpgradeable
	if c == nil || u.Reasons != nil {
		return
	}
	reasons := []string{c.Reason}
	if listed := listedReasons.FindStringSubmatch(c.Message); listed != nil && c.Reason == multipleReasons {
		// Within that list, only several gates are called MultipleReasons.
		reasons = strings.Split(strings.ReplaceAll(listed[1], multipleReasons, adminAckRequired), ",")
	}
	if i, operators := slices.Index(reasons, multipleOperators), operatorReason.FindAllStringSubmatch(c.Message, -1); i >= 0 && len(operators) > 1 {
		reasons = slices.Delete(reasons, i, i+1)
		for _, operator := range operators {
			reasons = append(reasons, cmp.Or(operator[1], multipleOperators))
		}
	}
	if len(reasons) > 1 {
		u.Reasons = reasons
	}
}

// HasOtherObstacle reports whether Upgradeable is False for more than gates and OLM's operators.
func (u UpgradeState) HasOtherObstacle() bool {
	if u.NotUpgradeable == nil {
		return false
	}
	isOther := func(reason string) bool { // OLM v1 puts a prefix to OLM's reason.
		return reason != adminAckRequired && !strings.HasSuffix(reason, "IncompatibleOperatorsInstalled")
	}
	if len(u.Reasons) > 0 {
		return slices.ContainsFunc(u.Reasons, isOther)
	}
	return isOther(u.NotUpgradeable.Reason)
}

// OperatorHub says which of its default CatalogSources OpenShift maintains.
type OperatorHub struct {
	DisableAllDefaultSources bool `json:"disableAllDefaultSources,omitzero"`
	// Sources are the exceptions.
	Sources []HubSource `json:"sources,omitempty"`
}

// HubSource turns one default CatalogSource on or off.
type HubSource struct {
	Name     string `json:"name"`
	Disabled bool   `json:"disabled,omitzero"`
}

// Disabled reports whether the default CatalogSource of this name is turned off. A CatalogSource
// that has the name is then the administrator's own, and does not switch with the cluster.
func (h OperatorHub) Disabled(name string) bool {
	for _, source := range h.Sources {
		if source.Name == name {
			return source.Disabled
		}
	}
	return h.DisableAllDefaultSources
}

// ImageMirror says from where the cluster pulls the images of a registry or a repository.
type ImageMirror struct {
	Source string `json:"source"`
	// Mirrors are tried in order.
	Mirrors []string `json:"mirrors,omitempty"`
	// ByTag is set for a rule of an ImageTagMirrorSet. Any other rule applies only to pulls by digest.
	ByTag bool `json:"byTag,omitzero"`
	// NeverContactSource is set where a pull does not fall back on the source.
	NeverContactSource bool `json:"neverContactSource,omitzero"`
}
