package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/perminor"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// versioned is the catalogs of a cluster at each of its versions.
type versioned struct {
	args []catalogArg
	// catalogs is by version, then by argument. One that does not change is the same value throughout.
	catalogs [][]*catalog.Catalog
}

// loadVersions loads args for each profile. With no args, an image of the first profile whose tag is
// that cluster's minor is taken to have a tag for each minor.
func (f *catalogFlags) loadVersions(c *console, args []string, profiles []*cluster.Profile, v1 bool, namespace string) (versioned, error) {
	parsed, err := parseCatalogArgs(args, catalogsOf(profiles[0], v1, namespace).visible)
	if err != nil {
		return versioned{}, err
	}
	minor := profiles[0].Cluster("").Minor()
	for i, a := range parsed {
		if len(args) == 0 {
			parsed[i].source = tagTemplate(a.source, minor)
		} else if minor == "" && perminor.In(a.source) {
			return versioned{}, fmt.Errorf("%s needs --kube or --openshift", perminor.Placeholder)
		}
	}
	all, kept := versioned{args: parsed}, make([]*catalog.Catalog, len(parsed))
	for _, p := range profiles {
		expanded := group.Map(parsed, func(a catalogArg) catalogArg { return catalogArg{a.name, expand(a.source, p)} })
		catalogs, err := f.loadParsed(c, expanded, kept, catalogsOf(p, v1, namespace))
		if err != nil {
			return versioned{}, err
		}
		all.catalogs = append(all.catalogs, catalogs)
		for i, a := range parsed {
			if a.source == expanded[i].source && (!p.Cluster("").IsOpenShift() || !load.VariesByOpenShift(a.source)) {
				kept[i] = catalogs[i]
			}
		}
	}
	load.ShareManifests(group.Distinct(slices.Concat(all.catalogs...)))
	return all, nil
}

func expand(source string, p *cluster.Profile) string {
	return perminor.Expand(source, p.Cluster("").Minor())
}

// tagTemplate puts the placeholder in an image whose tag is a minor, with or without a "v".
func tagTemplate(image, minor string) string {
	if rest, ok := strings.CutSuffix(image, minor); ok && minor != "" && (strings.HasSuffix(rest, ":") || strings.HasSuffix(rest, ":v")) {
		return rest + perminor.Placeholder
	}
	return image
}
