package load

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

// subdirectories leaves out hidden ones, and gives none for a directory that cannot be read.
func subdirectories(dir place) []place {
	entries, _ := os.ReadDir(dir.path)
	var found []place
	for _, entry := range entries {
		if sub := dir.join(entry.Name()); !strings.HasPrefix(entry.Name(), ".") && isDir(sub.path) {
			found = append(found, sub)
		}
	}
	return found
}

// bundlesIn returns the bundle directories directly under dir.
func bundlesIn(dir place) []place {
	var found []place
	for _, sub := range subdirectories(dir) {
		if bundle, ok := bundleAt(sub); ok {
			found = append(found, bundle)
		}
	}
	return found
}

// bundleTree loads root if it is a bundle, a package directory, or a directory of those.
func (l *loader) bundleTree(root place) (c *catalog.Catalog, ok bool, err error) {
	if dir, ok := bundleAt(root); ok {
		d, err := l.readBundleDir(dir)
		if err != nil {
			return nil, true, err
		}
		g := &graphDraft{}
		g.byAnnotations([]*bundleDir{d}, replacesMode)
		c = g.assemble()
		c.Form = catalog.FormBundle
		return c, true, nil
	}
	dirs := []place{root}
	if len(bundlesIn(root)) == 0 {
		dirs = slices.DeleteFunc(subdirectories(root), func(dir place) bool { return len(bundlesIn(dir)) == 0 })
	}
	if len(dirs) == 0 {
		return nil, false, nil
	}
	g := &graphDraft{}
	for _, dir := range dirs {
		if err := l.packageDir(dir, g); err != nil {
			return nil, true, err
		}
	}
	return g.assemble(), true, nil
}

// A ciFile is the ci.yaml of a package directory.
type ciFile struct {
	UpdateGraph updateMode `json:"updateGraph"`
	FBC         struct {
		Enabled bool              `json:"enabled"`
		Mapping []templateMapping `json:"catalog_mapping"`
	} `json:"fbc"`
}

type templateMapping struct {
	Template string          `json:"template_name"`
	Catalogs []document.Text `json:"catalog_names"`
}

type updateMode string

const (
	replacesMode updateMode = "replaces-mode"
	semverMode   updateMode = "semver-mode"
)

// readOptional reads the first document of a file, and gives the zero value if there is no file.
func readOptional[T any](file place) (value T, err error) {
	text, err := file.read()
	if errors.Is(err, fs.ErrNotExist) {
		return value, nil
	}
	if err != nil {
		return value, err
	}
	first := true
	err = document.Each(file.label, text, func(doc document.Value) (err error) {
		if first {
			value, err = document.Decode[T](doc)
		}
		first = false
		return err
	})
	return value, err
}

func readCI(dir place) (ciFile, error) {
	ci, err := readOptional[ciFile](dir.join("ci.yaml"))
	if err == nil && !slices.Contains([]updateMode{"", replacesMode, semverMode}, ci.UpdateGraph) && !ci.FBC.Enabled {
		err = fmt.Errorf("%s: updateGraph is %q, expected %s or %s", dir.join("ci.yaml").label, ci.UpdateGraph, replacesMode, semverMode)
	}
	return ci, err
}

func (l *loader) packageDir(dir place, g *graphDraft) error {
	ci, err := readCI(dir)
	if err != nil {
		return err
	}
	bundles, err := parallel(l.ctx, bundlesIn(dir), l.readBundleDir)
	if err != nil {
		return err
	}
	if ci.FBC.Enabled {
		return l.fromTemplates(dir, ci, bundles, g)
	}
	if ci.UpdateGraph == "" {
		g.notef("%s has no ci.yaml that names a mode, so replaces-mode is assumed: the edges are the CSVs' own", dir.label)
	}
	for _, ofOnePackage := range group.By(bundles, func(d *bundleDir) string { return d.pkg }) {
		g.byAnnotations(ofOnePackage, cmp.Or(ci.UpdateGraph, replacesMode))
	}
	return nil
}

// VariesByOpenShift reports whether source is a package directory with different templates for
// different versions of OpenShift, so that Options.OpenShift matters.
func VariesByOpenShift(source string) bool {
	ci, _ := readCI(place{source, source})
	return ci.FBC.Enabled && len(group.By(ci.FBC.Mapping, func(m templateMapping) string { return m.Template })) > 1
}
