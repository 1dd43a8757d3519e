package check

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

var publishedBundleChanged = &Rule{
	ID:       "published-bundle-changed",
	Severity: Error,
	Doc:      "A bundle of the base whose image, properties or needs have changed. Moving from olm.bundle.object to olm.csv.metadata is no change.",
	run: func(p *pass) {
		if !p.needsBase() {
			return
		}
		for c, was := range p.packagesOf(p.Base) {
			pkg := p.counterpart(c, was.Name)
			if pkg == nil {
				continue
			}
			now := bundlesByName(pkg)
			for _, old := range was.Bundles {
				b := now[old.Name]
				if b == nil {
					continue
				}
				if what := phrase.And(differences(old, b)); what != "" {
					p.report(observation{pkg: pkg.Name, bundle: b, position: b.Position, cause: what, say: func(all folded) string {
						return fmt.Sprintf("%s %s since being published: %s. OLM never installs a version again, so present users do not get the change and new ones do. Publish it as a new version.",
							all.bundles(), all.verb("has changed"), what)
					}})
				}
			}
		}
	},
}

func bundlesByName(pkg *catalog.Package) map[string]*catalog.Bundle {
	byName := make(map[string]*catalog.Bundle, len(pkg.Bundles))
	for _, b := range pkg.Bundles {
		byName[b.Name] = b
	}
	return byName
}

func differences(a, b *catalog.Bundle) []string {
	var changed []string
	note := func(what string, same bool) {
		if !same {
			changed = append(changed, what)
		}
	}
	note("image", a.Image == b.Image)
	before, after := canonicalProperties(a), canonicalProperties(b)
	for _, typ := range group.Distinct(group.Map(slices.Concat(a.Properties, b.Properties), func(p catalog.Property) string { return p.Type })) {
		note(typ, slices.Equal(before[typ], after[typ]))
	}
	if x, y := a.CSV, b.CSV; x != nil && y != nil {
		note("minKubeVersion", x.MinKubeVersion == y.MinKubeVersion)
		note("nativeAPIs", sameSet(x.NativeAPIs, y.NativeAPIs))
		note("installModes", sameSet(x.InstallModes, y.InstallModes))
		note("architectures", sameSet(x.Architectures, y.Architectures))
	}
	if len(a.Manifests) > 0 && len(b.Manifests) > 0 {
		identify := func(m catalog.Manifest) string { return m.API.String() + " " + m.Name }
		note("manifests", sameSet(group.Map(a.Manifests, identify), group.Map(b.Manifests, identify)))
	}
	return changed
}

// canonicalProperties gives the values of each type, free of the order and layout that they were written in.
func canonicalProperties(b *catalog.Bundle) map[string][]string {
	values := map[string][]string{}
	for _, p := range b.Properties {
		value := jsontext.Value(slices.Clone(p.Value))
		_ = value.Canonicalize() // One with a repeated key is compared as it stands.
		values[p.Type] = append(values[p.Type], string(value))
	}
	for _, list := range values {
		slices.Sort(list)
	}
	return values
}

func sameSet[T comparable](a, b []T) bool {
	n := len(group.Distinct(slices.Concat(a, b)))
	return len(group.Distinct(a)) == n && len(group.Distinct(b)) == n
}
