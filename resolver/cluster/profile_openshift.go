package cluster

// UpgradeState is what OpenShift's ClusterVersion says of the cluster's own upgrades.
type UpgradeState struct {
	// Channel is spec.channel, such as eus-4.18.
	Channel string `json:"channel,omitempty"`
	// NotUpgradeable is the condition Upgradeable, where it is False. It blocks a minor upgrade.
	NotUpgradeable *Condition `json:"notUpgradeable,omitzero"`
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
