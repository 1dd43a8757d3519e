package resolver

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
	"github.com/olmsim/olmsim/resolver/internal/olmv1"
)

func (r *Resolver) chooseV1(req Request, e Extension) olmv1.Choice {
	q := queryV1(req, e)
	q.Whole = true
	return r.indexV1.Choose(r.catalogs, q)
}

func queryV1(req Request, e Extension) olmv1.Query {
	q := olmv1.Query{Extension: e.Extension, Installed: e.Installed}
	if !req.Stock {
		q.Cluster = req.Cluster
	}
	return q
}

func (r *Resolver) stepV1(req Request) Step {
	var picks []Pick
	for _, b := range req.Orphans {
		picks = append(picks, Pick{Bundle: b, Action: Keep, Fit: req.Cluster.Fit(b), v1: true})
	}
	for _, e := range req.Extensions {
		choice := r.indexV1.Choose(r.catalogs, queryV1(req, e))
		o, ok := choice.Winner()
		if !ok {
			return Step{}
		}
		p := Pick{Bundle: o.Bundle, Catalog: o.Catalog.Name, Channel: o.Channel, Fit: req.Cluster.Fit(o.Bundle), home: o.Catalog.Package(e.Package), v1: true}
		p.replacing(e.Installed)
		best := o.Bundle
		for _, other := range choice.Offers {
			if other.Stopped == olmv1.Fits && other.Catalog == o.Catalog && olmv1.Compare(other.Bundle, best) > 0 {
				best, p.PassedOver = other.Bundle, other.Bundle
			}
		}
		picks = append(picks, p)
	}
	return solved(picks)
}

// diagnoseV1 explains every extension that fails. They stand alone, so none blocks another.
func (r *Resolver) diagnoseV1(req Request) diagnosis {
	var d diagnosis
	var failing []string
	verb := "installed"
	for _, e := range req.Extensions {
		choice := r.chooseV1(req, e)
		if _, ok := choice.Winner(); ok {
			continue
		}
		failing = append(failing, e.Package)
		if e.Installed != nil {
			verb = "kept or upgraded"
		}
		r.explainV1(req, e, choice, &d)
		d.changes = append(d.changes, r.changesV1(e, choice)...)
	}
	where := ""
	if len(d.unfit) > 0 {
		where = " on " + req.Cluster.String()
	}
	d.lines = slices.Insert(d.lines, 0, fmt.Sprintf("%s cannot be %s by OLM v1%s.", phrase.And(failing), verb, where))
	if len(failing) < len(req.Extensions) {
		d.lines = append(d.lines, "The other extensions are not affected: each one stands alone.")
	}
	return d
}

func (r *Resolver) explainV1(req Request, e Extension, choice olmv1.Choice, d *diagnosis) {
	say := func(format string, args ...any) { d.lines = append(d.lines, fmt.Sprintf(format, args...)) }
	switch {
	case len(choice.Faults) > 0:
		d.lines, d.hints = append(d.lines, faultLines(choice.Faults)...), append(d.hints, mendHint)
		return
	case len(choice.Offers) == 0:
		say("No catalog that the extension selects has %s.", e.Package)
		return
	case len(choice.Best) > 1:
		var offers []string
		for _, o := range choice.Best {
			offers = append(offers, fmt.Sprintf("%s offers %s", o.Catalog.Name, explain.Name(o.Bundle)))
		}
		say("Catalog %s, at the same priority (%d); OLM v1 does not choose between catalogs that tie.", phrase.And(offers), choice.Best[0].Catalog.Priority)
		return
	case len(choice.Best) == 1:
		b := choice.Best[0].Bundle
		say("The best match, %s, needs %s; OLM v1 refuses a bundle with dependencies, and tries no other.", explain.Name(b), olmv1.Dependency(b))
		return
	}

	// The last filter that anything reached is the one to blame.
	last := slices.MaxFunc(choice.Offers, func(a, b olmv1.Offer) int { return int(a.Stopped - b.Stopped) }).Stopped
	var reached []*catalog.Bundle
	conflict := explain.Conflict{Catalogs: r.catalogs}
	for _, o := range choice.Offers {
		if o.Stopped == last {
			offer := explain.Offer{Bundle: o.Bundle, Catalog: o.Catalog}
			reached, conflict.Supposed = append(reached, o.Bundle), append(conflict.Supposed, offer)
			conflict.Bars = append(conflict.Bars, explain.Bar{Offer: offer, Reasons: req.Cluster.Fit(o.Bundle).Reasons})
		}
	}
	asked := e.String()
	if e.Version != "" && last > olmv1.InRange {
		asked += fmt.Sprintf(" in the range %q", e.Version)
	}
	names := explain.Names(r.catalogs, reached, phrase.And)
	switch last {
	case olmv1.InChannel:
		say("%s has no channel %s in the catalogs that the extension selects.", e.Package, phrase.Or(e.Channels))
	case olmv1.InRange:
		say("%s has %s, and the range %q holds none of that.", asked, names, e.Version)
		if slices.ContainsFunc(reached, func(b *catalog.Bundle) bool { return len(b.Version.Pre) > 0 }) {
			say("A pre-release matches only a range that names one.")
		}
	case olmv1.Successor:
		say("%s has %s, with no upgrade edge from the installed %s.", asked, names, explain.Name(e.Installed))
		say("OLM v1 keeps an installed version only while the request still matches it.")
	default:
		say("The extension for %s can take %s.", asked, explain.Names(r.catalogs, reached, phrase.Or))
		d.lines, d.unfit = append(d.lines, conflict.Sentences()...), append(d.unfit, conflict.Bars...)
	}
}

func (r *Resolver) changesV1(e Extension, choice olmv1.Choice) []alternatives {
	edit := func(text string, set func(*Extension)) change {
		return change{text: text, apply: func(req *Request) { set(req.extension(e.Package)) }}
	}
	var selections, versions, channels, policy alternatives
	for _, c := range r.catalogs {
		if pkg := c.Package(e.Package); pkg != nil {
			if len(r.catalogs) > 1 {
				selections = append(selections, edit(fmt.Sprintf("select only catalog %s for %s", c.Name, e.Package), func(x *Extension) { x.Catalogs = []string{c.Name} }))
			}
			for _, ch := range newestFirst(pkg) {
				channels = append(channels, edit(fmt.Sprintf("use the channel %s/%s", e.Package, ch.Name), func(x *Extension) { x.Channels = []string{ch.Name} }))
			}
		}
	}
	offers := slices.DeleteFunc(slices.Clone(choice.Offers), func(o olmv1.Offer) bool {
		return o.Stopped == olmv1.InChannel || olmv1.Dependency(o.Bundle) != nil
	})
	slices.SortStableFunc(offers, func(a, b olmv1.Offer) int { return olmv1.Compare(b.Bundle, a.Bundle) })
	for _, o := range offers {
		v := o.Bundle.Version.String()
		versions = append(versions, edit(fmt.Sprintf("set the version of %s to %s", e.Package, v), func(x *Extension) { x.Version = v }))
	}
	if e.Installed != nil && !e.SelfCertified {
		c := edit("set the upgradeConstraintPolicy of "+e.Package+" to SelfCertified", func(x *Extension) { x.SelfCertified = true })
		c.caution = "the catalog does not vouch for that move"
		policy = alternatives{c}
	}
	return []alternatives{selections, channels, versions, policy}
}
