// Package snapshot writes what has been loaded as bytes, for the cache. Of a catalog, some packages
// can be read or replaced without the others. The form is one build's own, so it needs no version.
package snapshot

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load/cachedir"
	"github.com/olmsim/olmsim/internal/group"
)

// Catalog is a file-based catalog, with what each of its files had in it.
type Catalog struct {
	Files []File
	// Packages is sorted by name.
	Packages []Package
}

// File is one file of a Catalog.
type File struct {
	_      struct{} `cbor:",toarray"`
	Name   string
	Digest cachedir.Digest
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
	// Provides and NeedsAPIs have APIs. NeedsAny is set by a requirement that any package might meet.
	Provides, NeedsAPIs []string
	NeedsPackages       []string
	NeedsAny            bool
	Content             []byte

	// decoded is set for a package that has just been encoded.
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
	var provides, needs []catalog.API
	for _, b := range pkg.Bundles {
		provides = append(provides, b.APIs...)
		for _, r := range b.Requirements {
			switch {
			case r.Package != "":
				p.NeedsPackages = append(p.NeedsPackages, r.Package)
			case r.API != catalog.API{}:
				needs = append(needs, r.API)
			default:
				p.NeedsAny = true
			}
		}
	}
	p.Provides = group.Map(group.Distinct(provides), catalog.API.String)
	p.NeedsAPIs = group.Map(group.Distinct(needs), catalog.API.String)
	p.NeedsPackages = group.Distinct(p.NeedsPackages)
	p.Content, err = Encode(flatten(pkg))
	return p, err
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
	restored.Packages, err = group.Parallel(needed(c.Packages, only), func(p Package) (*catalog.Package, error) {
		if p.decoded != nil {
			return p.decoded, nil
		}
		flat, err := Decode[flatPackage](p.Content)
		return flat.restore(), err
	})
	return restored, err
}

func needed(all []Package, only string) []Package {
	byName, owners := map[string]*Package{}, map[string][]string{}
	for i, p := range all {
		byName[p.Name] = &all[i]
		for _, api := range p.Provides {
			owners[api] = append(owners[api], p.Name)
		}
	}
	if only == "" || byName[only] == nil {
		return all
	}
	needsAll := false
	reached := map[string]bool{}
	index.Closure([]string{only}, func(name string) []string {
		p := byName[name]
		if p == nil {
			return nil
		}
		reached[name] = true
		needsAll = needsAll || p.NeedsAny
		dependencies := slices.Clone(p.NeedsPackages)
		for _, api := range p.NeedsAPIs {
			dependencies = append(dependencies, owners[api]...)
			delete(owners, api) // They need to be named only once.
		}
		return dependencies
	})
	if needsAll {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(p Package) bool { return !reached[p.Name] && !p.Broken })
}
