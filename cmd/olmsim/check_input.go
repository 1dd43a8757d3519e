package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
)

// input loads all that the check needs.
func (f *checkFlags) input(c *console, config *check.Config, paths []string) (in check.Input, err error) {
	enable, skip := f.enable, f.skip
	if len(f.only) == 0 {
		enable, skip = slices.Concat(enable, config.Enable), slices.Concat(skip, config.Skip)
	}
	if in.Rules, err = check.Select(f.only, enable, skip); err != nil {
		return in, err
	}
	if len(in.Rules) == 0 {
		return in, errors.New("no rule is left to run")
	}
	if err := notEmpty(f.cluster.cmd, "base"); err != nil {
		return in, err
	}
	if len(paths) == 0 {
		paths = config.Targets.Paths
	}
	in.Packages, in.V1 = f.packages, f.olm.value == "v1"
	in.Severities, in.Suppressions = config.Severities, config.Suppress
	if err := f.loadTargets(c, &in, paths); err != nil {
		return in, err
	}
	if err := checkPackagesExist(f.packages, in.Targets); err != nil {
		return in, err
	}
	in.Releases, err = f.readReleases(in.Targets)
	return in, err
}

func packageNames(catalogs []*catalog.Catalog) []string {
	var names []string
	for _, c := range catalogs {
		names = append(names, group.Map(c.Packages, func(p *catalog.Package) string { return p.Name })...)
	}
	return names
}

func checkPackagesExist(packages []string, targets []check.Target) error {
	var known []string
	for _, t := range targets {
		known = append(known, packageNames(slices.Concat(t.Catalogs, t.Base))...)
	}
	for _, name := range packages {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown package %q%s", name, phrase.DidYouMean(name, known))
		}
	}
	return nil
}

func (f *checkFlags) readReleases(targets []check.Target) ([]check.Release, error) {
	if !f.cluster.cmd.Flags().Changed("releases") {
		return nil, nil
	}
	text, err := document.ReadSmallFile(f.releases)
	if err != nil {
		return nil, err
	}
	checked := f.packages
	if len(checked) == 0 {
		for _, t := range targets {
			checked = append(checked, packageNames(t.Catalogs)...)
		}
	}
	return check.ParseReleases(f.releases, text, group.Distinct(checked))
}
