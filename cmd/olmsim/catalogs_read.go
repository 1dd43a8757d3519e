package main

import (
	"errors"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/resolver/cluster"
)

func openShiftMinor(c *cluster.Cluster) string {
	if c.IsOpenShift() {
		return c.Minor()
	}
	return ""
}

// readAll reads sources that need not hold any package. One that had to assume something, as a
// template does of its images, is read again with the others to go by. Those in loaded are not read.
func (f *catalogFlags) readAll(c *console, args []catalogArg, loaded []*catalog.Catalog) ([]*catalog.Catalog, error) {
	catalogs, errs := make([]*catalog.Catalog, len(args)), make([]error, len(args))
	var known []*catalog.Catalog
	for i, a := range args {
		if loaded[i] != nil {
			catalogs[i], known = loaded[i], append(known, loaded[i])
		} else if catalogs[i], errs[i] = f.read(c, a, nil); errs[i] == nil && len(catalogs[i].Notes) == 0 {
			known = append(known, catalogs[i])
		} else if errs[i] != nil && !errors.Is(errs[i], load.ErrUnmatched) {
			return nil, errs[i]
		}
	}
	for i, a := range args {
		if len(known) > 0 && !slices.Contains(known, catalogs[i]) && a.source != stdinSource {
			catalogs[i], errs[i] = f.read(c, a, known)
		}
		if errs[i] != nil {
			return nil, errs[i]
		}
		catalogs[i].Name = a.name
		c.notes(catalogs[i].Notes)
	}
	return catalogs, nil
}

func (f *catalogFlags) read(c *console, a catalogArg, known []*catalog.Catalog) (*catalog.Catalog, error) {
	c.clock.Stop()
	defer c.startClock()
	options := f.loadOptions()
	options.Known = known
	if a.source == stdinSource {
		return options.Reader(c.ctx, "stdin", c.stdin)
	}
	if load.IsImage(a.source) || options.Pull {
		defer c.holdFiles()()
		var done func()
		options.Progress, done = c.progress(a.name)
		defer done()
	}
	return load.Source(c.ctx, a.source, options)
}

func (f *catalogFlags) loadOptions() load.Options {
	options, reach := f.options, f.sources.loadOptions()
	options.CAFile, options.CacheDir = reach.CAFile, reach.CacheDir
	return options
}

// publish returns the catalogs with the bundle of --add in them, if there is one.
func (f *catalogFlags) publish(c *console, catalogs []*catalog.Catalog) ([]*catalog.Catalog, error) {
	if !f.cmd.Flags().Changed("add") {
		if slices.ContainsFunc([]string{"add-channel", "add-replaces", "add-skips", "add-skip-range"}, f.cmd.Flags().Changed) {
			return nil, errors.New("the flags that place a bundle need --add")
		}
		return catalogs, nil
	}
	catalogs, note, err := f.loadOptions().Add(c.ctx, catalogs, f.add, f.placement)
	if err == nil {
		c.notes([]string{note})
	}
	return catalogs, err
}
