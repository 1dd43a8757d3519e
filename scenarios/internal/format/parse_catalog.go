package format

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/phrase"
)

func (c *Catalog) defaultName() string {
	if name := filepath.Base(source.Stem(c.Path)); name != "." && name != ".." {
		return name
	}
	return "main"
}

func (c *Catalog) check(v document.Value) error {
	if c.Line = v.Line; (c.Path != "") == (c.Channels != nil) || c.Path != "" && c.At != nil {
		return v.Errorf("a catalog needs either a path or channels")
	}
	for _, field := range v.Field("at").Fields() {
		if _, err := Versions(field.Key); err != nil || strings.Count(field.Key, ".") != 1 || field.Key[0] > '9' {
			return field.Errorf("%q is not a minor such as 1.30 or 4.16", field.Key)
		}
		if err := c.At[field.Key].check(field); err != nil {
			return err
		}
	}
	return c.Channels.check(v.Field("channels"))
}

func (c Channels) check(v document.Value) error {
	facts := map[[2]string]Entry{}
	for i, field := range v.Fields() {
		channel := &c[i]
		if channel.Line = field.Line; channel.Package == "" || channel.Name == "" || len(channel.Entries) == 0 {
			return field.Errorf("%q is not a channel with entries: write PKG/CHANNEL: [VERSION, ...]", field.Key)
		}
		err := each(field, channel.Entries, func(e *Entry, v document.Value) error {
			e.Line = v.Line
			key := [2]string{channel.Package, channel.BundleName(*e)}
			if other, known := facts[key]; known && e.text() != noFacts && other.text() != e.text() {
				return v.Errorf("%s has other facts on line %d: give them once", key[1], other.Line)
			} else if e.text() != noFacts {
				facts[key] = *e
			}
			return at(v, e.check())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Entry) check() error {
	if !isVersion(strings.TrimPrefix(e.Version, "v")) {
		return fmt.Errorf("version %q is not MAJOR.MINOR.PATCH", e.Version)
	}
	for _, text := range e.Requires {
		if _, err := requirement(text); err != nil {
			return err
		}
	}
	for _, mode := range e.InstallModes {
		if !slices.Contains(installModes, mode) {
			return fmt.Errorf("unknown install mode %q%s", mode, phrase.DidYouMean(mode, installModes))
		}
	}
	return nil
}
