package source

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

// Change is what the difference from a base bears on, or the one package that is asked about.
// A Spec that has it loads only that, with all that it can depend on.
type Change struct {
	// Packages are those that differ, and those that can depend on them.
	Packages []string
	// Narrowed is set if there are other packages, which need not be judged.
	Narrowed bool

	// parts has the parts to load, of each location that has some.
	parts map[locationKey][]string
}

// narrow leaves out the parts of each location that are not needed. The change may be nil.
func (c *Change) narrow(all []located) []located {
	if c == nil {
		return all
	}
	return group.Map(all, func(l located) located {
		if parts, ok := c.parts[l.key()]; ok {
			l.at = l.at.Only(parts)
			l.absent = l.absent || len(parts) == 0
		}
		return l
	})
}

// Question is a spec for some clusters.
type Question struct {
	Spec     Spec
	Clusters []Cluster
}

// FindChange compares the files of some specs with those of their bases. It parses only the files
// that differ, and those that may have to do with the packages in them.
func (s *Set) FindChange(questions []Question) (*Change, error) {
	c := &Change{}
	finder := &packageFinder{set: s, trees: map[locationKey]*tree{}}
	var pairs []pair
	for _, q := range questions {
		for _, on := range q.Clusters {
			where, err := s.locate(q.Spec, on)
			if err != nil {
				return nil, err
			}
			for i, l := range where.with {
				providers, err := finder.addTrees([]located{l}, false)
				if err == nil && where.baseWith != nil && where.baseWith[i].wasProvider {
					var before []namedTree
					before, err = finder.addTrees(where.baseWith[i:i+1], false)
					pairs = append(pairs, pairTrees(providers, before)...)
				}
				if err != nil {
					return nil, err
				}
			}
			now, nowErr := finder.addTrees(where.sources, true)
			before, beforeErr := finder.addTrees(where.base, true)
			if err := cmp.Or(nowErr, beforeErr); err != nil {
				return nil, err
			}
			pairs = append(pairs, pairTrees(now, before)...)
		}
	}
	pairs = group.Distinct(pairs)
	for _, p := range pairs {
		if err := p.markChanged(); err != nil {
			return nil, err
		}
	}

	return c, c.follow(finder, nil)
}

// ChangeOf returns what a change to some packages would bear on, in specs that have no base.
func (s *Set) ChangeOf(packages []string, questions []Question) (*Change, error) {
	c := &Change{}
	finder := &packageFinder{set: s, trees: map[locationKey]*tree{}}
	for _, q := range questions {
		for _, on := range q.Clusters {
			where, err := s.locate(q.Spec, on)
			if err == nil {
				_, err = finder.addTrees(where.sources, true)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return c, c.follow(finder, packages)
}

// follow finds what the changed parts bear on, and some more packages.
func (c *Change) follow(finder *packageFinder, packages []string) (err error) {
	if c.Packages, c.Narrowed, err = finder.affected(packages); err != nil {
		return err
	}
	c.parts = finder.neededParts()
	return nil
}

// A pair is a location now and in the base. Either may be nil.
type pair struct{ now, before *tree }

// pairTrees goes by the names of the catalogs.
func pairTrees(now, before []namedTree) []pair {
	var pairs []pair
	before = slices.Clone(before)
	for _, t := range now {
		p := pair{now: t.tree}
		if i := slices.IndexFunc(before, func(old namedTree) bool { return old.name == t.name }); i >= 0 {
			p.before = before[i].tree
			before = slices.Delete(before, i, i+1)
		}
		pairs = append(pairs, p)
	}
	for _, t := range before {
		pairs = append(pairs, pair{before: t.tree})
	}
	return pairs
}

// markChanged marks the parts that differ, on both sides.
func (p pair) markChanged() error {
	var now, before []*part
	if p.now != nil {
		now = p.now.parts
	}
	if p.before != nil {
		before = p.before.parts
	}
	sides := group.By(slices.Concat(now, before), func(p *part) string { return p.Name })
	same, err := group.Parallel(sides, func(sides []*part) (bool, error) {
		if len(sides) != 2 {
			return false, nil
		}
		return sameFiles(sides[0], sides[1])
	})
	for i, each := range sides {
		if same[i] && each[0] != each[1] {
			each[1].twin = each[0]
		}
		for _, side := range each {
			side.changed = side.changed || !same[i]
		}
	}
	return err
}

func sameFiles(a, b *part) (bool, error) {
	sameName := func(x, y load.File) bool { return x.Relative == y.Relative }
	if !a.listed || !b.listed || !slices.EqualFunc(a.Files, b.Files, sameName) {
		return false, nil
	}
	for i, x := range a.Files {
		y := b.Files[i]
		if x.Canonical() == y.Canonical() {
			continue
		}
		if x.Size != y.Size || x.Size == 0 && !isRegular(x.Path) { // A pipe can be read only once.
			return false, nil
		}
		if same, err := sameContent(x.Path, y.Path); !same {
			return false, err
		}
	}
	return true, nil
}

func isRegular(path load.Path) bool {
	info, err := path.Stat()
	return err == nil && info.Mode().IsRegular()
}

func sameContent(a, b load.Path) (same bool, err error) {
	err = withContent(a, func(first []byte) error {
		return withContent(b, func(second []byte) error {
			same = bytes.Equal(first, second)
			return nil
		})
	})
	return same, err
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// withContent calls use with the bytes of a file, which are valid until it returns.
func withContent(path load.Path, use func([]byte) error) error {
	info, err := path.Stat()
	if err != nil {
		return document.FileError(path.String(), err)
	}
	if !info.Mode().IsRegular() {
		return document.FileError(path.String(), errors.New("not a regular file"))
	}
	if err := document.CheckSize(path.String(), info.Size()); err != nil {
		return err
	}
	f, err := path.Open()
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	buffer.Grow(int(info.Size()) + bytes.MinRead)
	if _, err := buffer.ReadFrom(f); err != nil {
		return document.FileError(path.String(), err)
	}
	return use(buffer.Bytes())
}
