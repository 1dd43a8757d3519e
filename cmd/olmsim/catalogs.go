package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/phrase"
)

const stdinSource = "-"

// catalogFlags turns CATALOG arguments into catalogs.
type catalogFlags struct {
	priorities []string
}

func (f *catalogFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.priorities, "priority", nil, "a catalog's priority, as `NAME=N`; the highest comes first")
}

// A catalogArg is [NAME=]SOURCE.
type catalogArg struct{ name, source string }

func parseCatalogArg(arg string) (catalogArg, error) {
	name, source, named := strings.Cut(arg, "=")
	if _, err := os.Stat(arg); err == nil || !named || strings.ContainsAny(name, `/\`) {
		name, source = defaultName(arg), arg
	}
	if name == "" || source == "" {
		return catalogArg{}, fmt.Errorf("%q is not a catalog: write SOURCE or NAME=SOURCE", arg)
	}
	return catalogArg{name, source}, nil
}

func defaultName(source string) string {
	if source == stdinSource {
		return "stdin"
	}
	if abs, err := filepath.Abs(source); err == nil {
		source = abs
	}
	return filepath.Base(source)
}

func (f *catalogFlags) load(c *console, args []string) ([]*catalog.Catalog, error) {
	if len(args) == 0 {
		return nil, errors.New("give a CATALOG: a directory, a file, or - for stdin")
	}
	var parsed []catalogArg
	var names []string
	for _, arg := range args {
		a, err := parseCatalogArg(arg)
		switch {
		case err != nil:
			return nil, err
		case a.source == stdinSource && slices.ContainsFunc(parsed, func(b catalogArg) bool { return b.source == stdinSource }):
			return nil, errors.New("only one catalog can come from stdin")
		case slices.Contains(names, a.name):
			return nil, fmt.Errorf("two catalogs are named %q: name them with NAME=SOURCE", a.name)
		}
		parsed, names = append(parsed, a), append(names, a.name)
	}
	priorities, err := f.parsePriorities(names)
	if err != nil {
		return nil, err
	}
	var catalogs []*catalog.Catalog
	for _, a := range parsed {
		loaded, err := a.load(c)
		if err != nil {
			return nil, err
		}
		loaded.Name, loaded.Priority = a.name, priorities[a.name]
		warnOfFaults(c, loaded)
		catalogs = append(catalogs, loaded)
	}
	return catalogs, nil
}

func (a catalogArg) load(c *console) (loaded *catalog.Catalog, err error) {
	if a.source == stdinSource {
		loaded, err = load.Reader("stdin", c.stdin)
	} else {
		loaded, err = load.Path(a.source)
	}
	switch {
	case err != nil || len(loaded.Packages) > 0:
		return loaded, err
	case len(loaded.Faults) > 0:
		return nil, fmt.Errorf("%w, and catalog %s has no package", loaded.Faults[0], a.name)
	}
	return nil, fmt.Errorf("%s: no packages: expected olm.package, olm.channel and olm.bundle objects", a.source)
}

func (f *catalogFlags) parsePriorities(names []string) (map[string]int, error) {
	priorities := map[string]int{}
	for _, text := range f.priorities {
		name, number, _ := strings.Cut(text, "=")
		n, err := strconv.Atoi(number)
		if err != nil {
			return nil, fmt.Errorf("--priority %s: write NAME=N, with a whole number", text)
		}
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--priority %s: unknown catalog %q%s", text, name, phrase.DidYouMean(name, names))
		}
		priorities[name] = n
	}
	return priorities, nil
}

// maxFaultsShown keeps a badly broken catalog from burying the answer.
const maxFaultsShown = 20

func warnOfFaults(c *console, loaded *catalog.Catalog) {
	// Each package's first fault comes before any second one, so that none is hidden by another.
	faults := slices.Clone(loaded.Faults)
	var further []catalog.Fault
	for _, pkg := range loaded.Packages {
		if pkg.Broken() {
			faults, further = append(faults, pkg.Faults[0]), append(further, pkg.Faults[1:]...)
		}
	}
	all := slices.Concat(faults, further, loaded.Warnings)
	for _, fault := range all[:min(len(all), maxFaultsShown)] {
		c.tell("warning", "%v", fault)
	}
	if len(all) > maxFaultsShown {
		c.tell("warning", "and %d more in catalog %s", len(all)-maxFaultsShown, loaded.Name)
	}
	if len(faults) > 0 {
		c.tell("warning", "a real server would refuse all of catalog %s; olmsim answers for its sound packages", loaded.Name)
	}
}
