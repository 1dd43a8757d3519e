package resolver

import (
	"slices"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
	"github.com/olmsim/olmsim/resolver/internal/olmv1"
)

func (r *Resolver) whyV1(req Request, b subject, a *Answer) {
	e := req.extension(b.Package)
	switch {
	case e == nil && a.Chosen:
		a.say(CauseInstalled, "No extension refers to it, so OLM v1 leaves it alone.")
		return
	case e == nil:
		a.say(CauseNotRequested, "There is no extension for %s, and OLM v1 installs no dependencies.", b.Package)
		return
	}
	choice := r.chooseV1(req, *e)
	if a.Chosen {
		whyChosenV1(*e, choice, b, a)
		return
	}
	i := slices.IndexFunc(choice.Offers, func(o olmv1.Offer) bool { return o.Bundle == b.Bundle })
	if i < 0 {
		a.say(CauseNotRequested, "The extension selects %s, and this is in %s.", phrase.And(e.Catalogs), b.source.Name)
		return
	}
	switch o := choice.Offers[i]; o.Stopped {
	case olmv1.InChannel:
		a.say(CauseNotRequested, "It is not in %s.", e)
	case olmv1.InRange:
		a.say(CauseNotRequested, "It is outside the range %q.", e.Version)
	case olmv1.Successor:
		a.say(CauseNoEdge, "It has no edge from the installed %s, and the extension is not SelfCertified.", e.Installed.VersionString())
	case olmv1.Fits: // said already
	case olmv1.Passed:
		whyOutrankedV1(choice, o, a)
	}
}

func whyChosenV1(e Extension, choice olmv1.Choice, b subject, a *Answer) {
	among := "what " + e.String() + " has"
	if e.Version != "" {
		among += " in the range " + e.Version
	}
	cause := CauseSubscribed
	if e.Installed != nil && !e.SelfCertified {
		among += " with an edge from " + e.Installed.VersionString()
	}
	if e.Installed != nil && e.Installed.Name == b.Name {
		cause = CauseInstalled
	}
	winner := choice.Best[0]
	a.say(cause, "OLM v1 takes the highest version, deprecated ones last; of %s, in catalog %s, none ranks higher.", among, winner.Catalog.Name)
	for _, o := range choice.Offers {
		if o.Stopped == olmv1.Fits && o.Catalog == winner.Catalog && olmv1.Compare(o.Bundle, winner.Bundle) > 0 {
			a.say(cause, "That leaves out the higher versions that do not fit the cluster, such as %s.", o.Bundle.VersionString())
			return
		}
	}
}

func whyOutrankedV1(choice olmv1.Choice, o olmv1.Offer, a *Answer) {
	winner := choice.Best[0]
	if i := slices.IndexFunc(choice.Best, func(best olmv1.Offer) bool { return best.Catalog == o.Catalog }); i >= 0 {
		winner = choice.Best[i]
	}
	switch name := explain.Name(winner.Bundle); {
	case winner.Bundle == o.Bundle: // It is the best, and the diagnosis says why that is not enough.
	case o.Bundle.Deprecation != "" && winner.Bundle.Deprecation == "":
		a.say(CauseDeprecated, "It is deprecated, and %s is not: %s", name, phrase.OneLine(o.Bundle.Deprecation))
	case winner.Catalog == o.Catalog:
		a.say(CauseOutranked, "OLM v1 takes the highest version that matches, and that is %s.", name)
	default:
		a.say(CauseOutranked, "Catalog %s has priority %d, and %s has %d; between catalogs, versions play no part.",
			winner.Catalog.Name, winner.Catalog.Priority, o.Catalog.Name, o.Catalog.Priority)
	}
}
