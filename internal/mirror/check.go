package mirror

import (
	"context"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/imageset"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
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
	// V1 is set for OLM v1, which installs no dependencies.
	V1 bool
}

// Unchecked says what Check has to leave out.
func (q Question) Unchecked() []check.Unchecked {
	ofClusters := []string{check.ImageSetStranded, check.ImageSetBlockedUpgrade}
	var all []check.Unchecked
	if imageset.FirstFatal(q.Set.Problems) != nil {
		rules := append([]string{check.ImageSetInvalid, check.ImageSetUnknownName, check.ImageSetDependency}, ofClusters...)
		all = append(all, check.Unchecked{Rules: rules, Reason: "oc-mirror refuses the file", Lacking: "a file that oc-mirror accepts"})
	} else if len(q.Clusters) == 0 {
		all = append(all, check.Unchecked{Rules: ofClusters, Reason: "no profile with operators was given", Lacking: "a profile"})
	}
	if unread := q.Set.Unread; len(unread) > 0 {
		all = append(all, check.Unchecked{Rules: []string{check.ImageSetRefused}, Reason: "olmsim does not read " + phrase.Or(unread)})
	}
	return all
}

// Subject is a cluster that is to use the mirror.
type Subject struct {
	*Cluster
	// Views has one for each stage.
	Views []View
}

// Finding is a finding about a set, with the edits that mend it.
// The edits of all the findings can be made together, and some findings share one.
type Finding struct {
	check.Finding
	Edits []imageset.Edit
}

// Check returns what is wrong with a set as it is written, and then what the mends of that bring to light.
func Check(ctx context.Context, q Question) ([]Finding, error) {
	c := &checker{Question: q, drafts: map[*imageset.Operator]*imageset.Operator{}, added: map[string]*imageset.Operator{}}
	c.Views = distinctViews(q.Views)
	for _, p := range q.Set.Problems {
		c.report(problemFinding(p)).Edits = p.Edits
	}
	if imageset.FirstFatal(q.Set.Problems) != nil {
		return group.Map(c.found, c.finish), nil
	}
	mirrorable := true
	for _, entry := range q.Set.Operators {
		c.drafts[entry] = entry.Clone()
		mirrorable = c.checkEntry(entry) && mirrorable
	}
	for _, s := range c.Clusters {
		c.checkWhole(s)
	}
	if mirrorable {
		c.checkDependencies(asWritten)
		if err := c.checkClusters(ctx, asWritten, trial.harms); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(c.found, func(p *pending) bool { return len(p.changed) > 0 }) {
		return group.Map(c.found, c.finish), nil
	}
	c.checkDependencies(asMended)
	// One operator that does not resolve stops all of its namespace, so what is blocked shows last.
	for _, find := range []func(trial) []harm{trial.stranded, trial.blocked} {
		if err := c.checkClusters(ctx, asMended, find); err != nil {
			return nil, err
		}
	}
	if err := c.proveMends(ctx); err != nil {
		return nil, err
	}
	return group.Map(c.found, c.finish), nil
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
	// drafts has a changeable copy of each entry, and added has new entries by their images.
	drafts map[*imageset.Operator]*imageset.Operator
	added  map[string]*imageset.Operator
	found  []*pending
}

// A pending finding gets its edits in the end, since a later mend may change the same package again.
type pending struct {
	Finding
	cause   cause
	changed []change
}

// A cause is what makes two findings one. The fields that do not apply are zero.
type cause struct {
	position       catalog.Position
	cluster        *Cluster
	rule           string
	namespace, pkg string
	// detail is the package that is lacking, or else the whole message.
	detail string
}

// A change is a package of a draft that a mend depends on.
type change struct {
	draft *imageset.Operator
	pkg   *imageset.Package
}

// report adds a finding, or returns the one that says the same.
func (c *checker) report(f check.Finding) *pending {
	return c.reportOnce(cause{position: f.Position, detail: f.Message}, f)
}

// reportOnce adds a finding, or returns the one that has its cause.
func (c *checker) reportOnce(because cause, f check.Finding) *pending {
	if i := slices.IndexFunc(c.found, func(p *pending) bool { return p.cause == because }); i >= 0 {
		return c.found[i]
	}
	c.found = append(c.found, &pending{Finding: Finding{Finding: f}, cause: because})
	return c.found[len(c.found)-1]
}

func (c *checker) finish(p *pending) Finding {
	for _, each := range group.Distinct(p.changed) {
		for _, edit := range c.Set.Edits(each.draft, each.pkg) {
			if p.NoFix == "" && (edit.Operator == nil || !slices.ContainsFunc(p.Edits, func(e imageset.Edit) bool { return e.Operator == edit.Operator })) {
				p.Edits = append(p.Edits, edit)
			}
		}
	}
	return p.Finding
}

func problemFinding(p imageset.Problem) check.Finding {
	f := check.Finding{Package: p.Package, Position: p.Position, Message: p.Message + "."}
	if p.Channel != "" {
		f.Channels = []string{p.Channel}
	}
	switch p.Kind {
	case imageset.Refused:
		f.Rule, f.Severity = check.ImageSetRefused, check.Error
	case imageset.Dubious:
		f.Rule, f.Severity = check.ImageSetRefused, check.Warning
	case imageset.Invalid:
		f.Rule, f.Severity = check.ImageSetInvalid, check.Error
	case imageset.Chance, imageset.Dropped:
		f.Rule, f.Severity = check.ImageSetInvalid, check.Warning
	case imageset.UnknownName:
		f.Rule, f.Severity = check.ImageSetUnknownName, check.Error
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

// mostRemovals is how many unknown packages the mends may take out of one entry.
const mostRemovals = 3

// checkEntry reports whether oc-mirror makes a valid catalog of the entry.
func (c *checker) checkEntry(entry *imageset.Operator) (mirrorable bool) {
	catalogs, draft := c.catalogsOf(entry), c.drafts[entry]
	if len(catalogs) == 0 {
		message := fmt.Sprintf("No catalog was given for %s, so nothing that this entry selects is checked. "+
			"Give the image with --with, or a directory with --with NAME=PATH --catalog-image NAME=%[1]s.", entry.Catalog)
		c.report(check.Finding{Rule: check.ImageSetUnchecked, Severity: check.Warning, Position: entry.Place.Position, Message: message})
	}
	elements := map[string]*imageset.Package{} // A repair may rename one.
	for _, p := range draft.Packages {
		elements[p.Name] = p
	}
	mirrorable = true
	for _, whole := range catalogs {
		kept, problems := entry.Filter(whole)
		mirrorable = mirrorable && imageset.FirstFatal(problems) == nil
		isUnknown := func(p imageset.Problem) bool { return whole.Package(p.Package) == nil }
		unknown := len(group.Filter(problems, isUnknown))
		for _, problem := range problems {
			found, element := c.report(problemFinding(problem)), elements[problem.Package]
			if isUnknown(problem) && unknown > mostRemovals && imageset.MeantPackage(whole, problem.Package) == "" {
				found.NoFix = fmt.Sprintf("the catalog lacks %d of the entry's packages, so it may not be the one that is meant", unknown)
				continue
			}
			found.changed = append(found.changed, change{draft, element})
			if slices.Contains(draft.Packages, element) && !draft.Repair(whole, element) {
				found.NoFix = "what was meant cannot be told"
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
		f := check.Finding{Package: pkg.Name, Position: entry.Selection(pkg.Name).Place.Position, NoFix: inCatalog}
		if pkg.Broken() {
			f.Rule, f.Severity = check.ImageSetInvalid, check.Error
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
			f.Rule, f.Severity, f.Bundle = check.ImageSetRefused, check.Warning, f.Bundles[len(f.Bundles)-1]
			f.Message = fmt.Sprintf("oc-mirror fails on the empty related image of %s.", phrase.And(phrase.Few(f.Bundles, 4)))
			c.report(f)
		}
	}
}

// draftAt returns the draft of the entry that gives a cluster one of its catalogs, or nil.
// The image, which may be "", finds an entry that a mend has added.
func (c *checker) draftAt(view View, i int, image string) *imageset.Operator {
	if len(view.Entries[i]) > 0 {
		return c.drafts[view.Entries[i][0]]
	}
	return c.added[image]
}

// keep widens a draft for the sake of a finding.
func (p *pending) keep(draft *imageset.Operator, pkg *catalog.Package, channel *catalog.Channel, wanted []*catalog.Bundle) {
	switch {
	case draft == nil:
		p.NoFix = "the set has no entry for the catalog that has " + pkg.Name
	case pkg.Broken():
		p.NoFix = pkg.Name + " is not valid in the catalog"
	case len(draft.Packages) > 0 || draft.Place.Path == nil:
		p.changed = append(p.changed, change{draft, draft.Keep(pkg, channel, wanted)})
	case !draft.Full:
		p.NoFix = "the entry keeps the heads of all packages, and to give one a minVersion it must list those that are wanted"
	}
}
