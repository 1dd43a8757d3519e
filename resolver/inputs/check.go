package inputs

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
)

// DefaultConfig is the file of a check's configuration, unless another is named.
const DefaultConfig = ".olmsim.yaml"

// CheckArgs say what to check, and by which rules.
type CheckArgs struct {
	// Paths are checked, and With only provide dependencies. Each is written [NAME=]PATH.
	Paths, With []string
	// Base is what Paths were before a change. All also judges the packages that it does not bear on.
	Base string
	All  bool
	// Only, Enable and Skip name rules.
	Only, Enable, Skip []string
	Packages           []string
	// Releases is a file of versions that must each be in some channel.
	Releases string
	// To is the version that the clusters of a mirror set must reach.
	To string
	// Verbose asks for every note on how the input was read.
	Verbose bool
	// Config is what ConfigFile holds.
	Config     *check.Config
	ConfigFile string
}

// ReadConfig reads a check's configuration. Unless it is required, a missing file is an empty one.
func ReadConfig(file string, required bool) (*check.Config, error) {
	text, err := document.ReadSmallFile(file)
	if errors.Is(err, fs.ErrNotExist) && !required {
		return &check.Config{}, nil
	}
	if err != nil {
		return nil, err
	}
	return check.ParseConfig(file, text)
}

// UsualRules returns those that run where Only does not narrow them.
func (a CheckArgs) UsualRules() ([]*check.Rule, error) {
	return check.Select(nil, slices.Concat(a.Enable, a.Config.Enable), slices.Concat(a.Skip, a.Config.Skip))
}

// selection returns an input with what the arguments say of rules and findings.
func (r *Reader) selection(a CheckArgs, selectRules func(only, enable, skip []string) ([]*check.Rule, error)) (in check.Input, err error) {
	enable, skip := a.Enable, a.Skip
	if len(a.Only) == 0 {
		enable, skip = slices.Concat(enable, a.Config.Enable), slices.Concat(skip, a.Config.Skip)
	}
	if in.Rules, err = selectRules(a.Only, enable, skip); err != nil {
		return in, err
	}
	if len(in.Rules) == 0 {
		return in, errors.New("no rule is left to run")
	}
	in.Packages, in.OLM, in.FailOn = a.Packages, r.OLM, a.Config.FailOn
	in.Severities, in.Suppressions = a.Config.Severities, a.Config.Suppress
	in.Policy, in.Named = a.Config.Policy, a.Only
	return in, nil
}

// Check loads all that a check needs. Each call reads the files anew.
func (r *Reader) Check(a CheckArgs) (in check.Input, err error) {
	if in, err = r.selection(a, check.Select); err != nil {
		return in, err
	}
	if a.To != "" {
		return in, errors.New("--to applies only to a mirror set; give other input a range, as in --openshift 4.16..4.18")
	}
	if err := r.loadTargets(a, &in); err != nil {
		return in, err
	}
	var checked, bases []*catalog.Catalog
	for _, t := range in.Targets {
		checked, bases = append(checked, t.Catalogs...), append(bases, t.Base...)
	}
	if err := checkPackagesExist(a.Packages, slices.Concat(checked, bases)); err != nil {
		return in, err
	}
	r.tellOfUnchecked(in)
	in.Releases, err = a.readReleases(checked)
	return in, err
}

func checkPackagesExist(packages []string, catalogs []*catalog.Catalog) error {
	known := catalog.PackageNames(catalogs...)
	for _, name := range packages {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown package %q%s", name, phrase.DidYouMean(name, known))
		}
	}
	return nil
}

func (a CheckArgs) readReleases(checked []*catalog.Catalog) ([]check.Release, error) {
	if a.Releases == "" {
		return nil, nil
	}
	text, err := document.ReadSmallFile(a.Releases)
	if err != nil {
		return nil, err
	}
	packages := a.Packages
	if len(packages) == 0 {
		packages = catalog.PackageNames(checked...)
	}
	return check.ParseReleases(a.Releases, text, group.Distinct(packages))
}
