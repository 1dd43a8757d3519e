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

// selection returns an input with what the flags and the configuration say of rules and findings.
func (f *checkFlags) selection(config *check.Config, selectRules func(only, enable, skip []string) ([]*check.Rule, error)) (in check.Input, err error) {
	enable, skip := f.enable, f.skip
	if len(f.only) == 0 {
		enable, skip = slices.Concat(enable, config.Enable), slices.Concat(skip, config.Skip)
	}
	if in.Rules, err = selectRules(f.only, enable, skip); err != nil {
		return in, err
	}
	if len(in.Rules) == 0 {
		return in, errors.New("no rule is left to run")
	}
	in.Packages, in.V1 = f.packages, f.olm.value == "v1"
	in.Severities, in.Suppressions = config.Severities, config.Suppress
	return in, nil
}

// input loads all that the check needs.
func (f *checkFlags) input(c *console, config *check.Config, paths []string) (in check.Input, err error) {
	if in, err = f.selection(config, check.Select); err != nil {
		return in, err
	}
	if f.cluster.cmd.Flags().Changed("to") {
		return in, errors.New("--to applies only to a mirror set; give other input a range, as in --openshift 4.16..4.18")
	}
	if err := notEmpty(f.cluster.cmd, "base"); err != nil {
		return in, err
	}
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
