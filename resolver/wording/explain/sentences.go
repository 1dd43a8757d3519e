package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/coreos/go-semver/semver"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
	"github.com/olmsim/olmsim/resolver/solve"
)

// A sentence is about some offers, and may bring up others.
type sentence struct {
	text         string
	about, leads []index.Offer
	told         bool
}

// Sentences tells the conflict from the demands to the contradiction. Each sentence about a
// bundle follows the one that brings that bundle up.
func Sentences(c *solve.Conflict) []string {
	n := newNamer(c.Catalogs, offersOf(c))
	rest := slices.Concat(n.bars(c.Bars), n.needs(c.Needs))
	about := map[index.Offer][]*sentence{}
	for _, s := range rest {
		for _, o := range s.about {
			about[o] = append(about[o], s)
		}
	}
	var lines []string
	var tell func(*sentence)
	tell = func(s *sentence) {
		if s.told {
			return
		}
		s.told = true
		if s.text != "" {
			lines = append(lines, s.text)
		}
		for _, o := range s.leads {
			for _, next := range about[o] {
				tell(next)
			}
		}
	}
	tell(&sentence{leads: c.Supposed})
	// What is already there comes before what is asked for.
	for _, orphans := range []bool{true, false} {
		for _, d := range c.Demands {
			if orphans == (d.Subscription == nil) {
				tell(&sentence{text: n.demand(d, c.Demands), leads: d.Options})
			}
		}
	}
	for _, l := range c.Limits {
		if l.Package == "" {
			lines = append(lines, n.oneOwner(l))
		}
	}
	return append(lines, onePerPackage(c.Limits)...)
}

func offersOf(c *solve.Conflict) []index.Offer {
	all := slices.Clone(c.Supposed)
	for _, d := range c.Demands {
		all = append(all, d.Options...)
	}
	for _, need := range c.Needs {
		all = append(all, need.Providers...)
	}
	return all
}

func (n namer) demand(d solve.Demand, all []solve.Demand) string {
	if d.Subscription == nil {
		return fmt.Sprintf("The CSV %s is installed and no subscription refers to it, so OLM must keep it.", d.Options[0].Bundle.Name)
	}
	start := "The subscription to " + d.Subscription.String()
	if len(d.Options) == 0 {
		return fmt.Sprintf("%s finds nothing: %s.", start, n.lack(d))
	}
	if last := d.Options[len(d.Options)-1]; last.Installed() {
		upgrades := slices.DeleteFunc(slices.Clone(d.Options), func(o index.Offer) bool { return o.Bundle.Name == last.Bundle.Name })
		if len(upgrades) == 0 {
			return fmt.Sprintf("%s has %s installed, and no upgrade from it.", start, Name(last.Bundle))
		}
		names, _ := n.list(upgrades, phrase.Or)
		return fmt.Sprintf("%s keeps %s or upgrades it to %s.", start, Name(last.Bundle), strings.TrimPrefix(names, last.Bundle.Package+" "))
	}
	if slices.ContainsFunc(all, func(o solve.Demand) bool {
		return o.Subscription == nil && o.Options[0].Bundle.Package == d.Options[0].Bundle.Package
	}) {
		return start + " does not adopt that CSV: it installs a copy of its own."
	}
	names, count := n.list(d.Options, phrase.Or)
	if d.Subscription.StartingCSV != "" {
		return fmt.Sprintf("%s must start with %s, its startingCSV.", start, names)
	}
	return fmt.Sprintf("%s %s %s.", start, phrase.Agree(count, "can only take", "can take"), names)
}

func (n namer) lack(d solve.Demand) string {
	sub := d.Subscription
	pkg := index.New(n.catalogs...).Package(sub.Catalog, sub.Package)
	switch d.Lack {
	case solve.NoChannel:
		return fmt.Sprintf("catalog %s has no such channel%s", sub.Catalog, phrase.DidYouMean(sub.Channel, index.ChannelNames(pkg)))
	case solve.StartingCSVNotInChannel:
		return fmt.Sprintf("its startingCSV %s is not in that channel", sub.StartingCSV)
	case solve.StartingCSVNotInCatalog:
		nearest := phrase.DidYouMean(sub.StartingCSV, index.BundleNames(pkg))
		return fmt.Sprintf("its startingCSV %s is not in catalog %s%s", sub.StartingCSV, sub.Catalog, nearest)
	}
	return fmt.Sprintf("catalog %s has no such package", sub.Catalog)
}

// say makes a sentence of offers and a predicate in the singular, such as "needs db".
func (n namer) say(offers []index.Offer, predicate string) *sentence {
	subject, count := n.list(offers, phrase.And)
	if rest, ok := strings.CutPrefix(subject, "the "); ok {
		subject = "The " + rest
	}
	return &sentence{text: subject + " " + Conjugate(predicate, count) + ".", about: offers}
}

// Conjugate fits a predicate in the singular to a subject of count things.
func Conjugate(predicate string, count int) string {
	verb, _, _ := strings.Cut(predicate, " ")
	rest := predicate[len(verb):]
	switch {
	case count == 1:
		return predicate
	case verb == "has":
		return "have" + rest
	case verb == "is":
		return "are" + rest
	}
	return strings.TrimSuffix(verb, "s") + rest
}

// Deprecated is the predicate for a bundle with the olm.deprecated property.
const Deprecated = "is marked olm.deprecated, which OLM refuses to install or keep"

func (n namer) bars(bars []solve.Bar) []*sentence {
	predicate := func(b solve.Bar) string {
		if len(b.Reasons) == 0 {
			return Deprecated
		}
		return b.Reasons[0].Message
	}
	// All that lack a newer Kubernetes fail for one reason, whichever version each of them names.
	tooOld := func(b solve.Bar) bool {
		return len(b.Reasons) > 0 && b.Reasons[0].Detail.Kind == reason.KubeTooOld
	}
	var sentences []*sentence
	for _, alike := range group.By(bars, func(b solve.Bar) string {
		if tooOld(b) {
			return b.Bundle.Package
		}
		return predicate(b)
	}) {
		var offers []index.Offer
		for _, b := range alike {
			offers = append(offers, b.Offer)
		}
		text := predicate(alike[0])
		if slices.ContainsFunc(alike, func(b solve.Bar) bool { return predicate(b) != text }) {
			least := slices.MinFunc(alike, func(a, b solve.Bar) int { return minKube(a.Bundle).Compare(minKube(b.Bundle)) })
			text = least.Reasons[0].Detail.OrLater()
		}
		sentences = append(sentences, n.say(offers, text))
	}
	return sentences
}

// minKube is for a bundle whose minKubeVersion is known to parse.
func minKube(b *catalog.Bundle) semver.Version {
	v, _ := b.MinKube()
	return *v
}

// maxRanges is how many different ranges of one dependency get a sentence each.
const maxRanges = 2

func (n namer) needs(needs []solve.Need) []*sentence {
	type pair struct{ dependent, dependency string }
	var sentences []*sentence
	var single []solve.Need
	for _, alike := range group.By(needs, func(need solve.Need) pair { return pair{need.Bundle.Package, need.Requirement.Package} }) {
		byText := group.By(alike, func(need solve.Need) string { return need.Requirement.String() })
		dependents := group.By(alike, func(need solve.Need) index.Offer { return need.Offer })
		// Where each release names its own range of one dependency, the ranges are not the point.
		if pkg := alike[0].Requirement.Package; pkg != "" && len(byText) > maxRanges && len(dependents) == len(alike) {
			sentences = append(sentences, n.need(alike, fmt.Sprintf("a version of %s (%d different ranges)", pkg, len(byText))))
		} else {
			single = append(single, alike...)
		}
	}
	for _, alike := range group.By(single, func(need solve.Need) string { return need.Requirement.String() }) {
		sentences = append(sentences, n.need(alike, alike[0].Requirement.String()))
	}
	return sentences
}

func (n namer) need(alike []solve.Need, what string) *sentence {
	var dependents, providers []index.Offer
	var messages []string
	for _, need := range alike {
		dependents, providers = append(dependents, need.Offer), append(providers, need.Providers...)
		if m := phrase.OneLine(need.Requirement.FailureMessage); m != "" && !slices.Contains(messages, `"`+m+`"`) {
			messages = append(messages, `"`+m+`"`)
		}
	}
	predicate := "needs " + what
	if len(messages) > 0 {
		predicate += " (it says: " + strings.Join(phrase.Few(messages, 3), ", ") + ")"
	}
	if len(providers) > 0 {
		if names, _ := n.list(providers, phrase.Or); names != what {
			predicate += ", met only by " + names
		}
	} else {
		predicate += ", " + Unmet(n.catalogs, alike[0])
	}
	if alike[0].Served {
		predicate += "; that the cluster serves it does not count for OLM"
	}
	s := n.say(dependents, predicate)
	s.leads = providers
	return s
}

// Unmet says, as a clause, why a need has no providers.
func Unmet(catalogs []*catalog.Catalog, need solve.Need) string {
	if len(need.Unoffered) > 0 {
		return fmt.Sprintf("met only by %s, which OLM never picks (skipped, or off the replaces chain)", Names(catalogs, need.Unoffered, phrase.Or))
	}
	name := need.Requirement.Package
	if name == "" {
		return "which nothing in the catalogs provides"
	}
	var others []*catalog.Bundle
	for _, c := range catalogs {
		if pkg := c.Package(name); pkg != nil {
			others = append(others, pkg.Bundles...)
		}
	}
	if len(others) == 0 {
		return "but no catalog has " + name
	}
	return fmt.Sprintf("but no %s in the catalogs meets that (the newest is %s)", name, slices.MaxFunc(others, catalog.CompareBundles).VersionString())
}

func (n namer) oneOwner(l solve.Limit) string {
	owners := slices.DeleteFunc(slices.Clone(l.Offers), func(o index.Offer) bool { return !n.mentions(o) })
	twice := slices.DeleteFunc(slices.Clone(owners), func(o index.Offer) bool {
		return !slices.Contains(o.Bundle.APIs[slices.Index(o.Bundle.APIs, l.API)+1:], l.API)
	})
	// Where every version that has come up owns the API, the package's name says enough.
	var parties []string
	for _, alike := range group.By(owners, func(o index.Offer) string { return cmp.Or(o.Bundle.Package, o.Bundle.Name) }) {
		party := alike[0].Bundle.Package
		if party == "" || len(alike) < n.perPackage[party] {
			party, _ = n.list(alike, phrase.Or)
		}
		parties = append(parties, party)
	}
	var sentences []string
	if len(twice) > 0 {
		sentences = append(sentences, n.say(twice, fmt.Sprintf("lists the API %s twice, which OLM counts as two owners", l.API)).text)
	}
	if len(parties) > 1 {
		sentences = append(sentences, fmt.Sprintf("A namespace allows one owner of %s, and %s %s own it.",
			l.API, phrase.And(parties), phrase.Agree(len(parties)-1, "both", "all")))
	}
	return strings.Join(sentences, " ")
}

func onePerPackage(limits []solve.Limit) []string {
	var packages []string
	for _, l := range limits {
		if l.Package != "" {
			packages = append(packages, l.Package)
		}
	}
	if len(packages) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("A namespace can hold only one copy of %s%s.", phrase.Agree(len(packages), "", "each of "), phrase.And(packages))}
}
