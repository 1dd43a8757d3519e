// Package format is the scenario file: its types, how it is read, and how its inline catalogs
// become file-based ones. The comments on its fields are those of the JSON Schema.
package format

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/resolver/cluster"
)

// The header of a scenario.
const (
	APIVersion = "olmsim/v1"
	Kind       = "Scenario"
)

// Scenario is a starting point, and steps with what is expected of each.
type Scenario struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Name defaults to that of the file.
	Name string `json:"name,omitzero"`
	// OLM is v0, the default, or v1.
	OLM string `json:"olm,omitzero"`
	// Catalogs are looked at in order by a subscription that names none.
	Catalogs []Catalog `json:"catalogs"`
	// Cluster is one cluster or a list. The scenario runs once on each.
	Cluster Clusters `json:"cluster,omitempty"`
	// Installed has bundles, written [CATALOG:]BUNDLE[=PKG@VERSION].
	Installed []string `json:"installed,omitempty"`
	// From is written PKG RANGE. The scenario runs once for each such version in the catalogs, with that installed.
	From string `json:"from,omitzero"`
	// Orphans are installed bundles that no subscription refers to.
	Orphans []string `json:"orphans,omitempty"`
	// Subscriptions are written [CATALOG:]PKG[/CHANNEL][@CSV].
	Subscriptions []string `json:"subscriptions,omitempty"`
	Steps         []Step   `json:"steps"`

	// Line is where the document starts.
	Line int `json:"-"`
}

// Cluster is a version, a range of minors such as 1.27..1.34, the fields of a cluster profile, or
// the path of one.
type Cluster struct {
	// Versions is set where the cluster is written as text.
	Versions string `json:"-"`
	// File is a cluster profile, relative to the scenario's file.
	File string `json:"profile,omitzero"`
	cluster.Profile
}

type plainCluster Cluster

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (c *Cluster) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '{' {
		return json.UnmarshalDecode(in, (*plainCluster)(c))
	}
	return json.UnmarshalDecode(in, &c.Versions)
}

// MarshalJSONTo implements json.MarshalerTo.
func (c Cluster) MarshalJSONTo(out *jsontext.Encoder) error {
	if c.Versions != "" {
		return json.MarshalEncode(out, c.Versions)
	}
	return json.MarshalEncode(out, plainCluster(c))
}

// Clusters may be written as one.
type Clusters []Cluster

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (c *Clusters) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if kind := in.PeekKind(); kind == '[' || kind == 'n' {
		return json.UnmarshalDecode(in, (*[]Cluster)(c))
	}
	*c = make(Clusters, 1)
	return json.UnmarshalDecode(in, &(*c)[0])
}

// MarshalJSONTo implements json.MarshalerTo.
func (c Clusters) MarshalJSONTo(out *jsontext.Encoder) error {
	if len(c) == 1 {
		return json.MarshalEncode(out, c[0])
	}
	return json.MarshalEncode(out, []Cluster(c))
}

// Action is what a step has olmsim do.
type Action string

// The actions.
const (
	Resolve Action = "resolve"
	Settle  Action = "settle"
	Plan    Action = "plan"
	Check   Action = "check"
)

// Step makes its changes in the order of these fields, then acts, and then compares.
type Step struct {
	// UpgradeCluster moves the cluster to a later minor.
	UpgradeCluster string `json:"upgradeCluster,omitzero"`
	// SwapCatalog takes the place of the catalog of that name, or of the only one.
	SwapCatalog *Catalog `json:"swapCatalog,omitzero"`
	// Publish adds entries to channels, after their heads.
	Publish Channels `json:"publish,omitempty"`
	// PublishBundle adds a bundle directory, as --add does.
	PublishBundle string `json:"publishBundle,omitzero"`
	// Subscribe adds a subscription.
	Subscribe string `json:"subscribe,omitzero"`
	// ChangeChannel is written PKG/CHANNEL.
	ChangeChannel string `json:"changeChannel,omitzero"`

	// Do is resolve for one resolution, settle for as many as there are, plan or check. The last
	// two change nothing.
	Do Action `json:"do,omitzero"`
	// Stock does what unmodified OLM does.
	Stock bool `json:"stock,omitzero"`
	// To is the version that a plan must reach.
	To string `json:"to,omitzero"`
	// Rules are those that a check runs. Without them it runs the usual ones, and leaves out notes.
	Rules  []string `json:"rules,omitempty"`
	Expect *Expect  `json:"expect,omitzero"`

	Line int `json:"-"`
}

// Expect is what must hold after a step. Where the cluster has several namespaces, a bundle or a
// package in it is written NAMESPACE/NAME.
type Expect struct {
	// Satisfiable is whether the last resolution has a solution, or the plan is feasible. It is true
	// unless this or a reason says otherwise.
	Satisfiable *bool `json:"satisfiable,omitzero"`
	// Reason is a part of the explanation of why it is not.
	Reason string `json:"reason,omitzero"`
	// Bundles is all that is installed, in any order.
	Bundles []string `json:"bundles,omitzero"`
	// From has the catalog that this step takes each of some bundles from.
	From map[string]string `json:"from,omitzero"`
	// Path has the bundles that this step installs of each of some packages, in order.
	Path map[string][]string `json:"path,omitzero"`
	// Head has packages that are at the head of their channel.
	Head []string `json:"head,omitzero"`
	// Never has bundles that are not installed at any point of the step.
	Never []string `json:"never,omitzero"`
	// Unfit is all that is installed and cannot run on the cluster.
	Unfit []string `json:"unfit,omitzero"`
	// Steps is the whole of a plan: "round BUNDLE...", "channel PKG/CHANNEL", "cluster MINOR", "manual PKG".
	Steps []string `json:"steps,omitzero"`
	// Findings is all that a check finds, each as "RULE BUNDLE", or "RULE PKG" if it names no bundle.
	Findings []string `json:"findings,omitzero"`

	// Lines has the line of each key.
	Lines map[string]int `json:"-"`
}
