// Package snapshot writes what has been loaded as bytes, for the cache. Of a catalog, some packages
// can be read or replaced without the others. The form is one build's own, so it needs no version.
//
// Nothing in it is promised.
package snapshot

import (
	"crypto/sha256"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
)

// Catalog is a file-based catalog, with what each of its files had in it.
type Catalog struct {
	Files []File
	// Packages is sorted by name.
	Packages []Package
}

// Digest stands for the content of some files.
type Digest [sha256.Size]byte

// File is one file of a Catalog.
type File struct {
	_      struct{} `cbor:",toarray"`
	Name   string
	Digest Digest
	// Packages are those that it has objects of. Faults are those of the objects that name none.
	Packages         []string
	Faults, Warnings []catalog.Fault
}

// Package is an encoded package, with enough beside it to tell which others bear on it.
type Package struct {
	_        struct{} `cbor:",toarray"`
	Name     string
	Broken   bool
	Warnings []catalog.Fault
	Provides []catalog.API
	Content  []byte

	// decoded is set once the package has been encoded or decoded.
	decoded *catalog.Package
}

var decoding = sync.OnceValue(func() cbor.DecMode {
	mode, _ := cbor.DecOptions{MaxArrayElements: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode() // The options are valid.
	return mode
})

// Encode is for a value that has only exported fields, and no cycle.
func Encode[T any](value T) ([]byte, error) { return cbor.Marshal(value) }

// Decode reads what Encode has written.
func Decode[T any](content []byte) (value T, err error) {
	err = decoding().Unmarshal(content, &value)
	return value, err
}

// NewPackage encodes a package that was read from files.
func NewPackage(pkg *catalog.Package, warnings []catalog.Fault) (p Package, err error) {
	p = Package{Name: pkg.Name, Broken: pkg.Broken(), Warnings: warnings, decoded: pkg}
	for _, b := range pkg.Bundles {
		p.Provides = append(p.Provides, b.APIs...)
	}
	p.Provides = group.Distinct(p.Provides)
	p.Content, err = Encode(pkg)
	return p, err
}

// Revive fills in what Decode leaves out of a bundle.
func Revive(b *catalog.Bundle) {
	properties := b.Properties
	b.Properties = nil
	for _, p := range properties {
		_ = b.AddProperty(p) // What does not parse is among the faults already.
	}
}

func (p *Package) decode() (*catalog.Package, error) {
	if p.decoded != nil {
		return p.decoded, nil
	}
	pkg, err := Decode[catalog.Package](p.Content)
	if err != nil {
		return &catalog.Package{}, err
	}
	byName := map[string]*catalog.Bundle{}
	for _, b := range pkg.Bundles {
		Revive(b)
		byName[b.Name] = b
	}
	for _, c := range pkg.Channels {
		for _, e := range c.Entries {
			e.Bundle = byName[e.Name]
		}
	}
	p.decoded = &pkg
	return p.decoded, nil
}

// Replace removes the packages with some names, and adds others.
func (c *Catalog) Replace(removed map[string]bool, added []Package) {
	c.Packages = append(slices.DeleteFunc(c.Packages, func(p Package) bool { return removed[p.Name] }), added...)
	slices.SortFunc(c.Packages, func(a, b Package) int { return strings.Compare(a.Name, b.Name) })
}

// Restore returns the catalog. If it has the package named by only, that may be all that it holds
// beside the packages that this one can come to depend on, and the broken ones.
func (c *Catalog) Restore(only string) (restored *catalog.Catalog, err error) {
	restored = &catalog.Catalog{}
	for _, f := range c.Files {
		restored.Faults = append(restored.Faults, f.Faults...)
		restored.Warnings = append(restored.Warnings, f.Warnings...)
	}
	for _, p := range c.Packages {
		restored.Warnings = append(restored.Warnings, p.Warnings...)
	}
	restored.Packages, err = group.Parallel(c.needed(only), (*Package).decode)
	return restored, err
}

func (c *Catalog) needed(only string) []*Package {
	var all []*Package
	byName, owners := map[string]*Package{}, map[catalog.API][]string{}
	for i, p := range c.Packages {
		all, byName[p.Name] = append(all, &c.Packages[i]), &c.Packages[i]
		for _, api := range p.Provides {
			owners[api] = append(owners[api], p.Name)
		}
	}
	if byName[only] == nil {
		return all
	}
	bundles := func(name string) []*catalog.Bundle {
		if byName[name] == nil {
			return nil
		}
		pkg, _ := byName[name].decode() // Restore meets the error again.
		return pkg.Bundles
	}
	providers := func(r *catalog.Requirement) []string {
		if r.API != (catalog.API{}) {
			return owners[r.API]
		}
		return slices.Collect(maps.Keys(byName))
	}
	reached := index.WithDependencies([]string{only}, bundles, providers)
	slices.Sort(reached)
	return group.Filter(all, func(p *Package) bool {
		_, isReached := slices.BinarySearch(reached, p.Name)
		return isReached || p.Broken
	})
}
