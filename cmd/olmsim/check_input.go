package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/perminor"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// checkInput is the input of a check while it is being loaded.
type checkInput struct {
	check.Input
	flags   *checkFlags
	console *console
	bases   *baseLoader
}

// input loads all that the check needs.
func (f *checkFlags) input(c *console, config *check.Config, paths []string) (*checkInput, error) {
	in := &checkInput{flags: f, console: c, bases: &baseLoader{catalogs: &f.catalogs, console: c, name: f.base}}
	return in, in.load(config, paths)
}

func (in *checkInput) load(config *check.Config, paths []string) (err error) {
	f := in.flags
	enable, skip := f.enable, f.skip
	if len(f.only) == 0 {
		enable, skip = slices.Concat(enable, config.Enable), slices.Concat(skip, config.Skip)
	}
	if in.Rules, err = check.Select(f.only, enable, skip); err != nil {
		return err
	}
	if len(paths) == 0 {
		paths = config.Targets.Paths
	}
	switch {
	case len(in.Rules) == 0:
		return errors.New("no rule is left to run")
	case len(paths) == 0:
		return errors.New("give a PATH to check")
	case f.base == "" && f.catalogs.cmd.Flags().Changed("base"):
		return errors.New("--base is empty")
	}
	in.Packages, in.Severities, in.Suppressions = f.packages, config.Severities, config.Suppress
	in.V1, f.catalogs.options.Manifests, f.catalogs.options.Packages = f.olm.value == "v1", true, f.packages

	clusters, err := f.cluster.clusters(in.console)
	if err != nil {
		return err
	}
	groups := [][]*cluster.Cluster{clusters}
	if perminor.In(slices.Concat(paths, f.with, []string{f.base})...) {
		if len(clusters) == 0 || clusters[0].Minor() == "" {
			return fmt.Errorf("%s needs --kube or --openshift", perminor.Placeholder)
		}
		groups = group.By(clusters, (*cluster.Cluster).Minor)
	} else if len(clusters) > 0 && clusters[0].IsOpenShift() && slices.ContainsFunc(paths, load.VariesByOpenShift) {
		groups = group.By(clusters, (*cluster.Cluster).Minor)
	}
	for _, each := range groups {
		t, err := in.target(paths, each)
		if err != nil {
			return err
		}
		in.Targets = append(in.Targets, t)
	}
	return in.loadReleases()
}

func (in *checkInput) target(paths []string, clusters []*cluster.Cluster) (check.Target, error) {
	t := check.Target{Clusters: clusters}
	expand := func(s string) string {
		if len(clusters) == 0 {
			return s
		}
		return perminor.Expand(s, clusters[0].Minor())
	}
	var args []catalogArg
	for _, text := range slices.Concat(paths, in.flags.with) {
		a, err := parseCatalogArg(expand(text))
		if err != nil {
			return t, err
		}
		// Many a package's file is catalog.yaml, and a check does not turn on their names.
		for slices.ContainsFunc(args, func(b catalogArg) bool { return b.name == a.name }) {
			a.name += "'"
		}
		args = append(args, a)
	}
	priorities, err := in.flags.catalogs.parsePriorities(group.Map(args, func(a catalogArg) string { return a.name }))
	if err != nil {
		return t, err
	}
	if len(clusters) > 0 {
		in.flags.catalogs.options.OpenShift = openShiftMinor(clusters[len(clusters)-1])
	}
	catalogs, err := in.flags.catalogs.readAll(in.console, args, make([]*catalog.Catalog, len(args)))
	if err != nil {
		return t, err
	}
	for i, c := range catalogs {
		if c.Priority = priorities[c.Name]; len(c.Packages) == 0 && (len(c.Faults) == 0 || i >= len(paths)) {
			return t, noPackages(args[i], c)
		}
	}
	before := catalogs[:len(paths):len(paths)]
	t.With = catalogs[len(paths):]
	if t.Catalogs, err = in.flags.catalogs.publish(in.console, before); err != nil {
		return t, err
	}
	if in.flags.base != "" {
		t.Base, err = in.bases.load(expand(in.flags.base), args[:len(paths)], catalogs)
	} else if in.flags.catalogs.add != "" {
		t.Base = before
	}
	return t, err
}

// relabel names the files of a git base by their ref, not by where they were put.
func (in *checkInput) relabel(r *check.Report) {
	for _, findings := range [][]check.Finding{r.Findings, r.Existing, r.Suppressed} {
		for i := range findings {
			findings[i].Position.File = in.bases.relabel(findings[i].Position.File)
		}
	}
}

// loadReleases also makes sure that each --package exists.
func (in *checkInput) loadReleases() error {
	var checked, known []string
	for _, t := range in.Targets {
		for i, c := range slices.Concat(t.Catalogs, t.Base) {
			names := group.Map(c.Packages, func(p *catalog.Package) string { return p.Name })
			if known = append(known, names...); i < len(t.Catalogs) {
				checked = append(checked, names...)
			}
		}
	}
	for _, name := range in.Packages {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown package %q%s", name, phrase.DidYouMean(name, known))
		}
	}
	if len(in.Packages) > 0 {
		checked = in.Packages
	}
	if !in.flags.catalogs.cmd.Flags().Changed("releases") {
		return nil
	}
	text, err := document.ReadFile(in.flags.releases)
	if err == nil {
		in.Releases, err = check.ParseReleases(in.flags.releases, text, group.Distinct(checked))
	}
	return err
}
