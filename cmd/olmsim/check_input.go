package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/imageset"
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
	if err := checkUnderstood(in.Targets); err != nil {
		return in, err
	}
	if err := checkPackagesExist(f.packages, in.Targets); err != nil {
		return in, err
	}
	in.Releases, err = f.readReleases(in.Targets)
	return in, err
}

// checkUnderstood refuses plain manifests of which no rule reads any, since nothing could be found in them.
func checkUnderstood(targets []check.Target) error {
	for _, t := range targets {
		for _, c := range t.Catalogs {
			if c.Form != catalog.FormManifests || len(c.Packages) == 0 || len(c.Faults) > 0 {
				continue
			}
			manifests := c.Packages[0].Bundles[0].Manifests
			if i := slices.IndexFunc(manifests, func(m catalog.Manifest) bool { return m.API.Kind == imageset.Kind }); i >= 0 {
				return fmt.Errorf("%s: a mirror set is checked by itself, from a file: run olmsim check FILE --with CATALOG", manifests[i].Position)
			}
			if !slices.ContainsFunc(manifests, isKubernetesOwn) {
				kinds := group.Distinct(group.Map(manifests, func(m catalog.Manifest) string { return m.API.Kind }))
				return fmt.Errorf("%s: no rule reads %s by itself: check takes a catalog, a bundle, a template, a mirror set, or manifests of Kubernetes' own kinds",
					manifests[0].Position, phrase.Or(phrase.Few(kinds, 4)))
			}
		}
	}
	return nil
}

// isKubernetesOwn leaves out custom resources, and the configuration files that have a kind and no name.
func isKubernetesOwn(m catalog.Manifest) bool {
	apiGroup := m.API.Group
	return m.Name != "" && (!strings.Contains(apiGroup, ".") || strings.HasSuffix(apiGroup, ".k8s.io") || strings.HasSuffix(apiGroup, ".openshift.io"))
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
