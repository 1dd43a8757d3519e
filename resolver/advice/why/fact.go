package why

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Kind is a kind of fact about the subject. Its comment names the fields of Fact that it sets.
type Kind int

// The facts under either generation of OLM.
const (
	Upgraded        Kind = iota // Other is what it is upgraded to
	Broken                      // Faults
	Unfit                       // Reason
	NothingChosen               // the survey's problems say why
	ReachedLater                // Path
	StoppedOnTheWay             // Path, Failed
	StockPicksIt                // Comparison
)

// The facts about a bundle that OLM v0 picks.
const (
	MeetsNeedToo      Kind = iota + 100 // Choice
	InstalledProvider                   // Choice
	FirstProvider                       // Choice; Other is the subject in its channel
	IsOrphan
	NoUpgrade      // Choice
	UpgradeHeld    // Choice
	BestUpgrade    // Choice, Other as for FirstProvider
	IsStartingCSV  // Choice
	IsHead         // Choice, Other as for FirstProvider
	NearestTheHead // Choice, Other as for FirstProvider
	BetterIsHeld   // Other is the better one; Obstruction
)

// The facts about a bundle that OLM v0 does not pick.
const (
	Deprecated     Kind = iota + 200
	MissedBySearch      // it is in the best solution
	HeldBack            // Choice, Obstruction
	OtherChosen         // Choice; Other meets it, and was picked already
	Outranked           // Choice, Precedence; Other comes first, and Own is the subject in its channel
	OtherCatalog        // Choice
	OtherChannel        // Choice, Channels
	NotStartingCSV      // Choice
	NoEdge              // Choice
	OffChain            // Channels
	Skipped             // Channels; Other skips it
	OnlyAsStartingCSV
	ServedByCluster // Choice
	OutsideRange    // Choice
	NotNeeded
)

// The facts under OLM v1.
const (
	NoExtensionKept Kind = iota + 300
	NoExtension
	HighestV1       // Extension; Other is the subject in its catalog
	HigherUnfitV1   // Other
	OtherCatalogV1  // Extension
	OtherChannelV1  // Extension
	OutsideRangeV1  // Extension
	NoEdgeV1        // Extension
	DeprecatedV1    // Other is not
	LowerVersionV1  // Other
	LowerPriorityV1 // Other
)

// Fact is one step of an answer.
type Fact struct {
	Kind        Kind
	Choice      solve.Choice
	Extension   *solve.Extension
	Own, Other  index.Offer
	Reason      cluster.Reason
	Faults      []catalog.Fault
	Channels    []*catalog.Channel
	Precedence  Precedence
	Obstruction Obstruction
	Path        []*catalog.Bundle
	Failed      *lifecycle.CSV
	Comparison  *advice.Comparison
}

// Precedence is the rule by which one candidate comes before another.
type Precedence int

// The rules, in the order in which they apply.
const (
	InstalledFirst Precedence = iota
	UpgradeFirst
	OwnCatalog
	HigherPriority
	CatalogInNamespace
	CatalogName
	NearerTheHead
	DefaultChannel
	PackageName
	ChannelName
)

// Obstruction is why a candidate could not be picked. With no field set, OLM's search has missed it.
type Obstruction struct {
	// Faults are those of its package.
	Faults []catalog.Fault
	// WillDo is an earlier pick that meets the choice too.
	WillDo *catalog.Bundle
	// Conflict is what it runs into, together with the Earlier picks.
	Conflict *solve.Conflict
	Earlier  []index.Offer
}
