package wording

import (
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/advice/why"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording/explain"
)

const missedBySearch = "OLM tries it beside a pick that it later takes back, and by a fault in its search does not try it again."

// Why gives a headline, and then the facts of an answer. Failure is why there is no solution, if there is none.
func Why(a why.Answer, failure []string) []string {
	return append([]string{whyHeadline(a)}, WhyFacts(a, failure)...)
}

// WhyFacts is Why without the headline.
func WhyFacts(a why.Answer, failure []string) []string {
	var lines []string
	for _, fact := range a.Facts {
		switch fact.Kind {
		case why.Broken:
			lines = append(lines, faults(fact.Faults)...)
		case why.NothingChosen:
			lines = append(lines, "Nothing at all is chosen: "+failure[0])
			lines = append(lines, failure[1:]...)
		case why.BetterIsHeld, why.HeldBack:
			lines = append(lines, sentenceOf(a, fact))
			lines = append(lines, obstruction(fact.Obstruction)...)
		default:
			lines = append(lines, sentenceOf(a, fact))
		}
	}
	return lines
}

func whyHeadline(a why.Answer) string {
	name, pick := a.Subject.Bundle.Name, a.Pick
	switch {
	case a.Chosen && pick.Action == solve.Keep:
		return name + " stays installed."
	case a.Chosen && pick.Action == solve.Upgrade:
		return fmt.Sprintf("%s is chosen, as the upgrade from %s.", name, pick.From.Name)
	case a.Chosen:
		return name + " is chosen."
	case pick == nil:
		return name + " is not chosen."
	case pick.Bundle.Name == name && !a.Subject.Installed():
		return fmt.Sprintf("%s from %s is not chosen; the one from %s is.", name, a.Subject.Catalog.Name, pick.Catalog)
	case pick.Action == solve.Keep:
		return fmt.Sprintf("%s is not chosen; %s stays.", name, pick.Bundle.Name)
	}
	return fmt.Sprintf("%s is not chosen; %s is.", name, pick.Bundle.Name)
}

func sentenceOf(a why.Answer, f why.Fact) string {
	switch {
	case f.Kind >= why.NoExtensionKept:
		return factV1(a.Subject, f)
	case f.Kind >= why.Deprecated:
		return factOfOther(a.Subject, f)
	case f.Kind >= why.MeetsNeedToo:
		return factOfPick(f)
	}
	path := strings.Join(phrase.Ends(group.Map(f.Path, (*catalog.Bundle).VersionString), 8), " → ")
	switch f.Kind {
	case why.Upgraded:
		return fmt.Sprintf("It is installed, and this step upgrades it to %s.", f.Other.Bundle.VersionString())
	case why.Unfit:
		return fmt.Sprintf("It %s.", f.Reason.Message)
	case why.ReachedLater:
		return fmt.Sprintf("OLM gets there in later steps: %s.", path)
	case why.StoppedOnTheWay:
		return fmt.Sprintf("OLM is stuck before it: it installs %s, and %s %s.", path, f.Failed.Name(), Fault(f.Failed, nil))
	}
	return fmt.Sprintf("Stock OLM %s.", StockOutcome(*f.Comparison))
}

// needs gives "app 1.0.0 needs db".
func needs(c solve.Choice) string {
	return fmt.Sprintf("%s needs %s", explain.Name(c.Dependent.Bundle), c.Requirement)
}

func factOfPick(f why.Fact) string {
	sub, own := f.Choice.Subscription, f.Other
	switch f.Kind {
	case why.MeetsNeedToo:
		return fmt.Sprintf("It also meets the need of %s for %s.", explain.Name(f.Choice.Dependent.Bundle), f.Choice.Requirement)
	case why.InstalledProvider:
		return needs(f.Choice) + ", and what is installed comes first."
	case why.FirstProvider:
		return fmt.Sprintf("%s, and this is the first provider that can be installed (catalog %s, channel %s).", needs(f.Choice), own.Catalog.Name, own.Channel.Name)
	case why.IsOrphan:
		return "No subscription refers to it, so OLM neither upgrades nor removes it."
	case why.NoUpgrade:
		return fmt.Sprintf("The subscription to %s finds no upgrade from it.", sub)
	case why.UpgradeHeld:
		return fmt.Sprintf("The subscription to %s has an upgrade from it, which cannot be taken.", sub)
	case why.BestUpgrade:
		return fmt.Sprintf("It has a %s edge from %s, and no upgrade that can be taken is nearer the head of %s.",
			own.Entry.EdgeFrom(sub.Installed), sub.Installed.VersionString(), own.Channel.Name)
	case why.IsStartingCSV:
		return fmt.Sprintf("It is the startingCSV of the subscription to %s.", sub)
	case why.IsHead:
		return fmt.Sprintf("The subscription to %s takes the head of %s, and this is it.", sub.Package, own.Channel.Name)
	case why.NearestTheHead:
		return fmt.Sprintf("The subscription to %s takes the entry nearest the head of %s that can be installed.", sub.Package, own.Channel.Name)
	}
	return explain.Name(f.Other.Bundle) + " would come first, but:"
}

func wanted(c solve.Choice) string {
	if c.Requirement != nil {
		return fmt.Sprintf("It would do for %s, which needs %s", explain.Name(c.Dependent.Bundle), c.Requirement)
	}
	return fmt.Sprintf("The subscription to %s could take it", c.Subscription)
}

func factOfOther(subject index.Offer, f why.Fact) string {
	sub := f.Choice.Subscription
	channels := group.Map(f.Channels, func(c *catalog.Channel) string { return c.Name })
	switch f.Kind {
	case why.Deprecated:
		return fmt.Sprintf("It %s.", explain.Deprecated)
	case why.MissedBySearch:
		return "It belongs to the best solution, but " + missedBySearch
	case why.HeldBack:
		return wanted(f.Choice) + ", but it is held back:"
	case why.OtherChosen:
		return fmt.Sprintf("%s, but %s is chosen already and will do too.", wanted(f.Choice), explain.Name(f.Other.Bundle))
	case why.Outranked:
		return fmt.Sprintf("%s, but %s comes first: %s.", wanted(f.Choice), explain.Name(f.Other.Bundle), precedence(f.Precedence, f.Other, f.Own))
	case why.OtherCatalog:
		return fmt.Sprintf("The subscription to %s takes only from catalog %s, and this is in %s.", sub, sub.Catalog, subject.Catalog.Name)
	case why.OtherChannel:
		return fmt.Sprintf("It is not in %s, only in %s.", sub, phrase.And(phrase.Few(channels, 6)))
	case why.NotStartingCSV:
		return fmt.Sprintf("The subscription to %s must start with its startingCSV, %s.", sub, sub.StartingCSV)
	case why.NoEdge:
		return fmt.Sprintf("It has no edge from the installed %s: its replaces, skips and skipRange all miss it.", sub.Installed.VersionString())
	case why.OffChain:
		return fmt.Sprintf("It is off the replaces chain of %s: following replaces from the head never comes to it.", channels[0])
	case why.Skipped:
		return fmt.Sprintf("It is skipped by %s in %s.", f.Other.Bundle.Name, channels[0])
	case why.OnlyAsStartingCSV:
		return "OLM upgrades from such an entry, but installs it only as a startingCSV."
	case why.ServedByCluster:
		return needs(f.Choice) + ", and the cluster serves that already."
	case why.OutsideRange:
		return needs(f.Choice) + ", which this version does not meet."
	}
	return fmt.Sprintf("There is no subscription to %s, and nothing that is chosen needs this bundle.", subject.Bundle.Package)
}

func precedence(rule why.Precedence, winner, loser index.Offer) string {
	switch rule {
	case why.InstalledFirst:
		return "what is installed comes before any catalog"
	case why.UpgradeFirst:
		return "an upgrade comes before staying"
	case why.OwnCatalog:
		return fmt.Sprintf("the dependent's own catalog, %s, comes before %s", winner.Catalog.Name, loser.Catalog.Name)
	case why.HigherPriority:
		return priorities(winner.Catalog, loser.Catalog)
	case why.CatalogInNamespace:
		return fmt.Sprintf("catalog %s is in the namespace, and %s is not", winner.Catalog.Name, loser.Catalog.Name)
	case why.CatalogName:
		return fmt.Sprintf("catalogs of equal priority go by name, so %s comes before %s", winner.Catalog.Name, loser.Catalog.Name)
	case why.NearerTheHead:
		return "it is nearer the head of " + winner.Channel.Name
	case why.DefaultChannel:
		return fmt.Sprintf("it is in a default channel, and %s is not one", loser.Channel.Name)
	case why.PackageName:
		return "packages go by name"
	}
	return fmt.Sprintf("channels go by name, so %s comes before %s", winner.Channel.Name, loser.Channel.Name)
}

func priorities(winner, loser *catalog.Catalog) string {
	return fmt.Sprintf("catalog %s has priority %d, and %s has %d", winner.Name, winner.Priority, loser.Name, loser.Priority)
}

func obstruction(o why.Obstruction) []string {
	switch {
	case len(o.Faults) > 0:
		return faults(o.Faults)
	case o.WillDo != nil:
		return []string{explain.Name(o.WillDo) + " was chosen earlier, and will do."}
	case o.Conflict == nil:
		return []string{missedBySearch}
	case len(o.Earlier) == 0:
		return explain.Sentences(o.Conflict)
	}
	earlier := group.Map(o.Earlier, func(pick index.Offer) string { return explain.Name(pick.Bundle) })
	return append([]string{fmt.Sprintf("OLM has chosen %s before it.", phrase.And(earlier))}, explain.Sentences(o.Conflict)...)
}

func factV1(subject index.Offer, f why.Fact) string {
	e := f.Extension
	switch f.Kind {
	case why.NoExtensionKept:
		return "No extension refers to it, so OLM v1 leaves it alone."
	case why.NoExtension:
		return fmt.Sprintf("There is no extension for %s, and OLM v1 installs no dependencies.", subject.Bundle.Package)
	case why.HighestV1:
		among := "what " + e.String() + " has" + phrase.If(e.Version != "", " in the range "+e.Version)
		if e.Installed != nil && !e.SelfCertified {
			among += " with an edge from " + e.Installed.VersionString()
		}
		return fmt.Sprintf("OLM v1 takes the highest version, deprecated ones last; of %s, in catalog %s, none ranks higher.", among, f.Other.Catalog.Name)
	case why.HigherUnfitV1:
		return fmt.Sprintf("That leaves out the higher versions that do not fit the cluster, such as %s.", f.Other.Bundle.VersionString())
	case why.OtherCatalogV1:
		return fmt.Sprintf("The extension selects %s, and this is in %s.", phrase.And(e.Catalogs), subject.Catalog.Name)
	case why.OtherChannelV1:
		return fmt.Sprintf("It is not in %s.", e)
	case why.OutsideRangeV1:
		return fmt.Sprintf("It is outside the range %q.", e.Version)
	case why.NoEdgeV1:
		return fmt.Sprintf("It has no edge from the installed %s, and the extension is not SelfCertified.", e.Installed.VersionString())
	case why.DeprecatedV1:
		return fmt.Sprintf("It is deprecated, and %s is not: %s", explain.Name(f.Other.Bundle), phrase.OneLine(subject.Bundle.Deprecation))
	case why.LowerVersionV1:
		return fmt.Sprintf("OLM v1 takes the highest version that matches, and that is %s.", explain.Name(f.Other.Bundle))
	}
	return phrase.Capital(priorities(f.Other.Catalog, subject.Catalog)) + "; between catalogs, versions play no part."
}
