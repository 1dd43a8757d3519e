package olm

// Words are what a generation calls things.
type Words struct {
	Name string
	// OperatorKind is the kind of the object that stands for an installed operator.
	OperatorKind string
	// Asker is the object that asks for a package, and AnAsker that with its article.
	Asker, AnAsker string
	// Unresolved is the clause for those that ask for what is gone, and ChannelGone the sentence where that is a channel.
	Unresolved, ChannelGone string
	// CatalogKind is the kind of a catalog, and CatalogImageField the path of its image.
	CatalogKind, CatalogImageField string
	// Held is the clause for an operator that waits for a person, and KeepHeld the sentence that asks for that.
	Held, KeepHeld string
	// Gated describes a round that waits for a person.
	Gated string
}

var words = []Words{
	V0: {
		Name:              "v0",
		OperatorKind:      "ClusterServiceVersion",
		Asker:             "subscription",
		AnAsker:           "a subscription",
		ChannelGone:       "A subscription to it no longer resolves, which blocks its namespace.",
		Unresolved:        "subscriptions to it have no solution, which blocks every install and upgrade in their namespaces",
		CatalogKind:       "CatalogSource",
		CatalogImageField: "spec.image",
		Held:              "the Subscription's approval is Manual",
		KeepHeld:          "The namespace must be on Manual approval first, and that InstallPlan must not be approved.",
		Gated:             "needs approval",
	},
	V1: {
		Name:              "v1",
		OperatorKind:      "ClusterExtension",
		Asker:             "extension",
		AnAsker:           "an extension",
		ChannelGone:       "An extension that asks for it alone finds no bundle.",
		Unresolved:        "extensions that ask for it find no bundle, and get no upgrades",
		CatalogKind:       "ClusterCatalog",
		CatalogImageField: "spec.source.image.ref",
		Held:              "the extension's version is pinned",
		KeepHeld:          "Keep the extension pinned to its version.",
		Gated:             "by moving the pin",
	},
}

// Words returns the generation's.
func (g Generation) Words() Words { return words[g] }
