package source

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source/wordset"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
)

// A tree is a location, split into the parts that can be read separately.
type tree struct {
	located
	parts []*part
	// judged is set unless the location only provides dependencies.
	judged bool
}

type namedTree struct {
	*tree
	name string
}

// A part is parsed only once its words show that it may matter.
type part struct {
	load.Part
	tree *tree
	// listed is false if its files are not known, as in an image.
	listed  bool
	changed bool
	// twin is set in a base, for a part that is the same now. That one is read in its place.
	twin *part

	words    *wordset.Set
	parsed   bool
	packages []*catalog.Package
	needed   bool
}

func (p *part) size() (size int64) {
	for _, file := range p.Files {
		size += file.Size
	}
	return size
}

func (t *tree) isSplit() bool { return len(t.parts) > 0 && t.parts[0].Name != "" }

func (t *tree) neededParts() []string {
	names := []string{}
	for _, p := range t.parts {
		if p.needed || p.twin != nil && p.twin.needed {
			names = append(names, p.Name)
		}
	}
	return names
}

// A packageFinder follows dependencies through catalogs of which it parses as little as it can.
type packageFinder struct {
	set   *Set
	trees map[locationKey]*tree
	// parts has those of all the trees, in a fixed order.
	parts []*part
	// byName has the parsed pieces of each package, from all trees.
	byName map[string][]piece
	// err is the first error. Nothing more is read after it.
	err error
}

// A piece is what one part has of a package.
type piece struct {
	*catalog.Package
	part *part
}

func (f *packageFinder) addTrees(all []located, judged bool) ([]namedTree, error) {
	var trees []namedTree
	for _, l := range present(all) {
		t := f.trees[l.key()]
		if t == nil {
			t = &tree{located: l}
			if err := f.split(t); err != nil {
				return nil, err
			}
			f.trees[l.key()] = t
			f.parts = append(f.parts, t.parts...)
		}
		t.judged = t.judged || judged
		trees = append(trees, namedTree{t, l.Name})
	}
	return trees, nil
}

func (f *packageFinder) split(t *tree) error {
	if t.at.Name != Stdin && t.text == "" {
		parts, ok, err := f.set.loader.Parts(t.at)
		if ok {
			t.parts = group.Map(parts, func(p load.Part) *part { return &part{Part: p, tree: t, listed: true} })
			return err
		}
	}
	t.parts = []*part{{tree: t}}
	return nil
}

// affected returns the packages that the changed parts and some changed packages bear on, and
// whether there are others. It marks the parts that are needed to judge them.
func (f *packageFinder) affected(changed []string) (packages []string, others bool, err error) {
	f.parts = slices.DeleteFunc(f.parts, func(p *part) bool { return p.twin != nil && !p.changed })
	f.byName = map[string][]piece{}
	// What is not split is loaded in any case.
	f.parse(func(p *part) bool { return p.changed || p.Name == "" })
	changed = slices.Clip(changed)
	for _, p := range f.parts {
		if p.changed {
			p.needed = true
			changed = append(changed, group.Map(p.packages, func(pkg *catalog.Package) string { return pkg.Name })...)
		}
	}
	if f.hasRelease() {
		return nil, false, f.err
	}
	affected := index.Closure(changed, f.dependents)
	f.need(affected)

	isJudged := func(p piece) bool { return p.part.tree.judged }
	for _, name := range slices.Sorted(maps.Keys(f.byName)) {
		if !slices.ContainsFunc(f.byName[name], isJudged) {
			continue
		}
		if slices.Contains(affected, name) {
			packages = append(packages, name)
		} else {
			others = true
		}
	}
	others = others || slices.ContainsFunc(f.parts, func(p *part) bool { return !p.parsed && p.tree.judged })
	return packages, others, f.err
}

// need marks the parts that have something of some packages, or of what those can come to depend on.
func (f *packageFinder) need(packages []string) {
	bundles := func(name string) []*catalog.Bundle { return bundlesOf(f.pieces(name)) }
	for _, name := range index.WithDependencies(packages, bundles, f.providers) {
		for _, each := range f.pieces(name) {
			each.part.needed = true
		}
	}
}

// neededParts returns the marked parts of each location that has parts.
func (f *packageFinder) neededParts() map[locationKey][]string {
	parts := map[locationKey][]string{}
	for key, t := range f.trees {
		if t.isSplit() {
			parts[key] = t.neededParts()
		}
	}
	return parts
}

// hasRelease reports whether a bundle or plain manifests were given. Their faults count even if
// the base has them too, so they are always judged.
func (f *packageFinder) hasRelease() bool {
	for _, t := range f.trees {
		if t.found != nil || !t.judged || len(t.parts) == 0 {
			continue
		}
		if _, isBundle := load.BundleAt(t.at.Path); isBundle {
			return true
		}
		// Any part tells whether a directory holds plain manifests, which make a package with no name.
		smallest := slices.MinFunc(t.parts, func(a, b *part) int { return cmp.Compare(a.size(), b.size()) })
		f.parse(func(p *part) bool { return p == smallest })
	}
	return len(f.byName[""]) > 0
}

// parse reads the parts that pass a test, unless they have been read.
func (f *packageFinder) parse(wanted func(*part) bool) {
	if f.err != nil {
		return
	}
	parts := slices.DeleteFunc(slices.Clone(f.parts), func(p *part) bool { return p.parsed || !wanted(p) })
	var contents [][]*catalog.Package
	contents, f.err = group.Parallel(parts, func(p *part) ([]*catalog.Package, error) {
		l := p.tree.located
		if p.Name != "" {
			l.at = l.at.Only([]string{p.Name})
		}
		in, err := f.set.open(l)
		if err != nil {
			return nil, err
		}
		return load.PackagesOf(in), nil
	})
	for i, p := range parts {
		p.parsed, p.packages = true, contents[i]
		for _, pkg := range p.packages {
			f.byName[pkg.Name] = append(f.byName[pkg.Name], piece{pkg, p})
		}
	}
}

// parseMentions reads the parts that may have all of some values.
func (f *packageFinder) parseMentions(values ...string) {
	unseen := slices.DeleteFunc(slices.Clone(f.parts), func(p *part) bool { return p.parsed || p.words != nil })
	_, err := group.Parallel(unseen, func(p *part) (struct{}, error) { return struct{}{}, p.readWords(f.set.ctx) })
	f.err = cmp.Or(f.err, err)
	f.parse(func(p *part) bool {
		return !slices.ContainsFunc(values, func(value string) bool { return !p.words.MayHave(value) })
	})
}

func (p *part) readWords(ctx context.Context) error {
	p.words = wordset.New(p.size())
	p.words.Add([]byte(p.Name)) // A package directory whose bundles do not parse goes by its name.
	for _, file := range p.Files {
		err := withContent(file.Path, func(text []byte) error {
			p.words.Add(text)
			return context.Cause(ctx)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// pieces returns all of a package.
func (f *packageFinder) pieces(name string) []piece {
	f.parseMentions(name)
	return f.byName[name]
}

func bundlesOf(pieces []piece) []*catalog.Bundle {
	var bundles []*catalog.Bundle
	for _, p := range pieces {
		bundles = append(bundles, p.Bundles...)
	}
	return bundles
}

// parsedPackages returns the names of the packages of which a bundle has been read that passes a test.
func (f *packageFinder) parsedPackages(test func(*catalog.Bundle) bool) []string {
	return group.Filter(slices.Sorted(maps.Keys(f.byName)), func(name string) bool { return slices.ContainsFunc(bundlesOf(f.byName[name]), test) })
}

// providers returns the packages that have a bundle which meets a requirement.
func (f *packageFinder) providers(r *catalog.Requirement) []string {
	f.parseMentions(r.API.Group, r.API.Kind) // Both are empty if any bundle may meet it.
	return f.parsedPackages(r.Passes)
}

// dependents returns the packages that require something which a package has, or had.
func (f *packageFinder) dependents(name string) []string {
	provided := bundlesOf(f.pieces(name))
	var apis []catalog.API
	for _, b := range provided {
		apis = append(apis, b.APIs...)
	}
	for _, api := range group.Distinct(apis) {
		f.parseMentions(api.Group, api.Kind)
	}
	// These can be met by a bundle that they do not name.
	f.parseMentions("olm.constraint")
	f.parseMentions("olm.label.required")
	var verdicts memo.Map[string, bool]
	leadsHere := func(r *catalog.Requirement) bool {
		return r.Package == name || verdicts.Get(r.String(), func() bool { return slices.ContainsFunc(provided, r.Passes) })
	}
	return f.parsedPackages(func(b *catalog.Bundle) bool { return slices.ContainsFunc(b.Requirements, leadsHere) })
}
