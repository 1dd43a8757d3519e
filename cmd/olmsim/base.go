package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/gitbase"
)

// A baseLoader loads what --base names.
type baseLoader struct {
	catalogs *catalogFlags
	console  *console
	name     string // as it was typed
	// checkouts maps the place of each path's git base to a name for it.
	checkouts map[string]string
}

func (l *baseLoader) catalog(a catalogArg, known []*catalog.Catalog) (*catalog.Catalog, error) {
	c, err := l.catalogs.read(l.console, a, known)
	if err == nil {
		c.Name = a.name
	}
	return c, err
}

// load loads a path or an image in the place of the first of args, or else each of them as it was at a git ref.
func (l *baseLoader) load(base string, args []catalogArg, known []*catalog.Catalog) ([]*catalog.Catalog, error) {
	if _, err := os.Stat(base); err == nil || base == stdinSource || load.IsImage(base) {
		c, err := l.catalog(catalogArg{args[0].name, base}, known)
		return []*catalog.Catalog{c}, err
	}
	defer l.console.holdFiles()()
	scratch, err := os.MkdirTemp("", "olmsim-base-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	// What lies in a place of this run's own would never be found in the cache again.
	defer func(was bool) { l.catalogs.sources.noCache = was }(l.catalogs.sources.noCache)
	l.catalogs.sources.noCache = l.catalogs.sources.noCache || !l.catalogs.options.Pull
	var catalogs []*catalog.Catalog
	for _, a := range args {
		place, err := l.checkout(base, a.source, scratch)
		c := &catalog.Catalog{Name: a.name}
		switch {
		case errors.Is(err, gitbase.ErrNoRevision):
			return nil, fmt.Errorf("--base %s: no such file or directory, and %w", base, err)
		case errors.Is(err, fs.ErrNotExist):
			l.console.tell("note", "%s has no %s, so all of it is new", base, a.source)
		case err != nil:
			return nil, err
		default:
			if c, err = l.catalog(catalogArg{a.name, place}, known); err != nil {
				return nil, errors.New(l.relabel(err.Error()))
			}
		}
		catalogs = append(catalogs, c)
	}
	return catalogs, nil
}

func (l *baseLoader) checkout(ref, path, scratch string) (place string, err error) {
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("--base %s is not a path or an image, and %s cannot have a git ref as its base", ref, path)
	}
	if l.checkouts == nil {
		l.checkouts = map[string]string{}
	}
	dir, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return "", err
	}
	if place, err = gitbase.Checkout(l.console.ctx, ref, path, dir); err == nil {
		l.checkouts[place] = strings.TrimSuffix(path, "/")
	}
	return place, err
}

// relabel names the files of a git base by their ref, not by where they were put.
func (l *baseLoader) relabel(text string) string {
	for place, path := range l.checkouts {
		text = strings.ReplaceAll(text, place, l.name+":"+path)
	}
	return text
}
