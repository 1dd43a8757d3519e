// Package packed writes a loaded catalog as bytes from which some of its packages can be read
// without the others. The form is one build's own, so it needs no version.
package packed

import (
	"math"
	"slices"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

type packedCatalog struct {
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

// Pack is for a catalog that was read from files.
func Pack(c *catalog.Catalog) ([]byte, error) {
	summaries, err := group.Parallel(c.Packages, summarise)
	if err != nil {
		return nil, err
	}
	return cbor.Marshal(packedCatalog{c.Form, c.Notes, c.Faults, c.Warnings, summaries})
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
	s.Provides, s.NeedsAPIs = group.Map(group.Distinct(provides), catalog.API.String), group.Map(group.Distinct(needs), catalog.API.String)
	s.NeedsPackages = group.Distinct(s.NeedsPackages)
	s.Content, err = cbor.Marshal(flatten(pkg))
	return s, err
}

// Unpack returns the catalog. If it has the package named by only, that may be all that it holds
// beside the packages that this one can come to depend on, and the broken ones.
func Unpack(content []byte, only string) (*catalog.Catalog, error) {
	var all packedCatalog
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
	reached := map[string]bool{}
	for queue := []string{only}; len(queue) > 0; queue = queue[1:] {
		s := byName[queue[0]]
		if s == nil || reached[s.Name] {
			continue
		}
		if s.NeedsAny {
			return all
		}
		reached[s.Name], queue = true, append(queue, s.NeedsPackages...)
		for _, api := range s.NeedsAPIs {
			queue, owners[api] = append(queue, owners[api]...), nil
		}
	}
	return slices.DeleteFunc(all, func(s summary) bool { return !reached[s.Name] && !s.Broken })
}
