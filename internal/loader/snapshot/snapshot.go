// Package snapshot writes a loaded catalog as bytes from which some of its packages can be read
// without the others. The form is one build's own, so it needs no version.
package snapshot

import (
	"math"
	"slices"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/index"
)

type encodedCatalog struct {
	Form             catalog.Form
	Notes            []string
	Faults, Warnings []catalog.Fault
	Packages         []summary
}

// A summary tells which other packages bear on one.
type summary struct {
	_      struct{} `cbor:",toarray"`
	Name   string
	Broken bool
	// Provides and NeedsAPIs have APIs. NeedsAny is set by a requirement that any package might meet.
	Provides, NeedsAPIs []string
	NeedsPackages       []string
	NeedsAny            bool
	Content             []byte
}

var decoding = sync.OnceValue(func() cbor.DecMode {
	mode, _ := cbor.DecOptions{MaxArrayElements: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode() // The options are valid.
	return mode
})

// Encode is for a catalog that was read from files.
func Encode(c *catalog.Catalog) ([]byte, error) {
	summaries, err := group.Parallel(c.Packages, summarise)
	if err != nil {
		return nil, err
	}
	return cbor.Marshal(encodedCatalog{c.Form, c.Notes, c.Faults, c.Warnings, summaries})
}

func summarise(pkg *catalog.Package) (s summary, err error) {
	s = summary{Name: pkg.Name, Broken: pkg.Broken()}
	var provides, needs []catalog.API
	for _, b := range pkg.Bundles {
		provides = append(provides, b.APIs...)
		for _, r := range b.Requirements {
			switch {
			case r.Package != "":
				s.NeedsPackages = append(s.NeedsPackages, r.Package)
			case r.API != catalog.API{}:
				needs = append(needs, r.API)
			default:
				s.NeedsAny = true
			}
		}
	}
	s.Provides = group.Map(group.Distinct(provides), catalog.API.String)
	s.NeedsAPIs = group.Map(group.Distinct(needs), catalog.API.String)
	s.NeedsPackages = group.Distinct(s.NeedsPackages)
	s.Content, err = cbor.Marshal(flatten(pkg))
	return s, err
}

// Decode returns the catalog. If it has the package named by only, that may be all that it holds
// beside the packages that this one can come to depend on, and the broken ones.
func Decode(content []byte, only string) (*catalog.Catalog, error) {
	var all encodedCatalog
	if err := decoding().Unmarshal(content, &all); err != nil {
		return nil, err
	}
	packages, err := group.Parallel(needed(all.Packages, only), func(s summary) (*catalog.Package, error) {
		var flat flatPackage
		err := decoding().Unmarshal(s.Content, &flat)
		return flat.restore(), err
	})
	return &catalog.Catalog{Form: all.Form, Notes: all.Notes, Faults: all.Faults, Warnings: all.Warnings, Packages: packages}, err
}

func needed(all []summary, only string) []summary {
	byName, owners := map[string]*summary{}, map[string][]string{}
	for i, s := range all {
		byName[s.Name] = &all[i]
		for _, api := range s.Provides {
			owners[api] = append(owners[api], s.Name)
		}
	}
	if only == "" || byName[only] == nil {
		return all
	}
	needsAll := false
	reached := map[string]bool{}
	index.Closure([]string{only}, func(name string) []string {
		s := byName[name]
		if s == nil {
			return nil
		}
		reached[name] = true
		needsAll = needsAll || s.NeedsAny
		dependencies := slices.Clone(s.NeedsPackages)
		for _, api := range s.NeedsAPIs {
			dependencies = append(dependencies, owners[api]...)
			delete(owners, api) // They need to be named only once.
		}
		return dependencies
	})
	if needsAll {
		return all
	}
	return slices.DeleteFunc(all, func(s summary) bool { return !reached[s.Name] && !s.Broken })
}
