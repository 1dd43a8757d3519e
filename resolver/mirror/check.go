package mirror

import (
	"context"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

// View is the catalogs that a cluster sees at one version.
type View struct {
	Catalogs []*catalog.Catalog
	// Entries has, for each catalog, the entries that select from it. A cluster gets the first.
	Entries [][]*imageset.Operator
}

// distinctViews leaves out the repeats, of which many clusters make many.
func distinctViews(views []View) []View {
	var distinct []View
	for _, view := range views {
		same := func(other View) bool {
			return slices.Equal(view.Catalogs, other.Catalogs) && slices.EqualFunc(view.Entries, other.Entries, slices.Equal)
		}
		if !slices.ContainsFunc(distinct, same) {
			distinct = append(distinct, view)
		}
	}
	return distinct
}

// Question is a mirror set, and what to check it against.
type Question struct {
	Set *imageset.Set
	// Views has those of the clusters too.
	Views    []View
	Clusters []Subject
	OLM      olm.Generation
}

// Unchecked says what Check has to leave out.
func (q Question) Unchecked() []check.Unchecked {
	ofClusters := []string{check.ImageSetStranded, check.ImageSetBlockedUpgrade}
	var all []check.Unchecked
	if q.Set.Refused() {
		rules := append([]string{check.ImageSetInvalid, check.ImageSetUnknownName, check.ImageSetDependency}, ofClusters...)
		all = append(all, check.Unchecked{Rules: rules, Reason: "oc-mirror refuses the file", Lacking: "a file that oc-mirror accepts"})
	} else if len(q.Clusters) == 0 {
		all = append(all, check.Unchecked{Rules: ofClusters, Reason: "no profile with operators was given", Lacking: "a profile"})
	}
	if unread := q.Set.Unread; len(unread) > 0 {
		reason, lacking := "olmsim does not read "+phrase.Or(unread), "a schema for "+phrase.And(unread)
		all = append(all, check.Unchecked{Rules: []string{check.ImageSetRefused}, Reason: reason, Lacking: lacking})
	}
	return all
}

// Subject is a cluster that is to use the mirror.
type Subject struct {
	*Cluster
	// Views has one for each stage.
	Views []View
}

// Fixable is a finding about a set, with the edits that mend it.
// The edits of all the findings can be made together, and some findings share one.
type Fixable struct {
	finding.Finding
	Edits []imageset.Edit
}

// Check returns what is wrong with a set as it is written, and then what the mends of that bring to light.
func Check(ctx context.Context, q Question) ([]Fixable, error) {
	c := &checker{Question: q, drafts: map[*imageset.Operator]*imageset.Operator{}}
	c.Views = distinctViews(q.Views)
	for _, p := range q.Set.Problems {
		c.report(problemFinding(p)).Edits = p.Edits
	}
	if q.Set.Refused() {
		return c.findings(), nil
	}
	mirrorable := true
	for _, entry := range q.Set.Operators {
		c.drafts[entry] = entry.Clone()
		mirrorable = c.checkEntry(entry) && mirrorable
	}
	for _, s := range c.Clusters {
		c.checkWhole(s)
	}
	c.checkLackingEntries()
	if mirrorable {
		c.checkDependencies(asWritten)
		if _, err := c.checkClusters(ctx, asWritten); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(c.found, func(p *pending) bool { return len(p.changed) > 0 }) {
		c.checkDependencies(asMended)
		known := len(c.found)
		if err := c.finishMends(ctx); err != nil {
			return nil, err
		}
		if mirrorable {
			c.foldSideEffects(known)
		}
	}
	return c.findings(), nil
}

// A reading says whether the set is taken as in its file, or with the mends so far.
type reading int

const (
	asWritten reading = iota
	asMended
)

func (c *checker) read(entry *imageset.Operator, r reading) *imageset.Operator {
	if r == asWritten {
		return entry
	}
	return c.drafts[entry]
}

// A checker mends a draft of the set as it goes, so that the edits of all findings fit together.
type checker struct {
	Question
	// drafts has a changeable copy of each entry.
	drafts map[*imageset.Operator]*imageset.Operator
	added  []addition
	found  []*pending
}

// An addition is the draft of a new entry, with the catalog that it selects from.
type addition struct {
	draft *imageset.Operator
	whole *catalog.Catalog
}

func problemFinding(p imageset.Flaw) finding.Finding {
	f := finding.Finding{Package: p.Package, Position: p.Position, Message: p.Message + "."}
	if p.Channel != "" {
		f.Channels = []string{p.Channel}
	}
	switch p.Kind {
	case imageset.Refused:
		f.Rule, f.Severity = check.ImageSetRefused, finding.Error
	case imageset.Dubious:
		f.Rule, f.Severity = check.ImageSetRefused, finding.Warning
	case imageset.Invalid:
		f.Rule, f.Severity = check.ImageSetInvalid, finding.Error
	case imageset.Chance, imageset.ByRelease, imageset.Dropped:
		f.Rule, f.Severity = check.ImageSetInvalid, finding.Warning
	case imageset.UnknownName:
		f.Rule, f.Severity = check.ImageSetUnknownName, finding.Error
	}
	return f
}

// catalogsOf returns the catalogs that an entry selects from. Most often that is one.
func (c *checker) catalogsOf(entry *imageset.Operator) []*catalog.Catalog {
	var catalogs []*catalog.Catalog
	for _, view := range c.Views {
		for i, entries := range view.Entries {
			if slices.Contains(entries, entry) {
				catalogs = append(catalogs, view.Catalogs[i])
			}
		}
	}
	return group.Distinct(catalogs)
}

// checkEntry reports whether oc-mirror makes a valid catalog of the entry.
func (c *checker) checkEntry(entry *imageset.Operator) (mirrorable bool) {
	catalogs, draft := c.catalogsOf(entry), c.drafts[entry]
	if len(catalogs) == 0 {
		message := fmt.Sprintf("No catalog was given for %s, so nothing that this entry selects is checked. "+
			"Give the image with --with, or a directory with --with NAME=PATH --catalog-image NAME=%[1]s.", entry.Catalog)
		c.report(finding.Finding{Rule: check.ImageSetUnchecked, Severity: finding.Warning, Position: entry.Place.Position, Message: message})
	}
	elements := map[string]*imageset.Package{} // A repair may rename one.
	for _, p := range draft.Packages {
		elements[p.Name] = p
	}
	mirrorable = true
	for _, whole := range catalogs {
		kept, problems := entry.Filter(whole)
		mirrorable = mirrorable && imageset.FirstFatal(problems) == nil
		for _, problem := range problems {
			found, element := c.report(problemFinding(problem)), elements[problem.Package]
			found.changed = append(found.changed, change{draft, element})
			if !draft.Repair(whole, element) {
				found.NoFix = "what was meant cannot be told, and the catalog that was given may not be the entry's"
			}
		}
		c.checkContent(entry, kept)
	}
	return mirrorable
}

// checkContent reports the faults of the catalog itself that come along onto the mirror.
func (c *checker) checkContent(entry *imageset.Operator, kept *catalog.Catalog) {
	const inCatalog = "the fault is in the catalog"
	for _, pkg := range kept.Packages {
		f := finding.Finding{Package: pkg.Name, Position: entry.Selection(pkg.Name).Place.Position, NoFix: inCatalog}
		if pkg.Broken() {
			f.Rule, f.Severity = check.ImageSetInvalid, finding.Error
			f.Message = fmt.Sprintf("%s is not valid in the catalog itself, so what oc-mirror keeps of it is not known: %v.", pkg.Name, pkg.Faults[0])
			c.report(f)
			continue
		}
		for _, warning := range kept.Warnings {
			if warning.Kind == catalog.FaultEmptyImage && pkg.Bundle(warning.Bundle) != nil {
				f.Bundles = append(f.Bundles, warning.Bundle)
			}
		}
		if f.Bundles = group.Distinct(f.Bundles); len(f.Bundles) > 0 {
			f.Rule, f.Severity, f.Bundle = check.ImageSetRefused, finding.Warning, f.Bundles[len(f.Bundles)-1]
			f.Message = fmt.Sprintf("oc-mirror fails on the empty related image of %s.", phrase.And(phrase.Few(f.Bundles, 4)))
			c.report(f)
		}
	}
}

// draftAt returns the draft of the entry that gives a cluster one of its catalogs, or nil.
// The image, if it is known, tells the added entries of one catalog apart.
func (c *checker) draftAt(view View, i int, image string) *imageset.Operator {
	if len(view.Entries[i]) > 0 {
		return c.drafts[view.Entries[i][0]]
	}
	for _, a := range c.added {
		if a.draft.Catalog == image || image == "" && a.whole == view.Catalogs[i] {
			return a.draft
		}
	}
	return nil
}
