package load

import (
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// match finds the bundle in an image of a template, or returns nil. The package, and the name that
// the template's entry gives the bundle, may be empty.
func (r *rendering) match(pkg, image, name string) (*object, error) {
	var listed *catalog.Bundle
	for _, c := range r.Known {
		for _, p := range c.Packages {
			if i := slices.IndexFunc(p.Bundles, func(b *catalog.Bundle) bool { return b.Image == image }); i >= 0 && image != "" {
				listed = p.Bundles[i]
				pkg, name = listed.Package, listed.Name
			}
		}
	}
	found := r.named(pkg, name)
	if found == nil && listed == nil {
		found = r.tagged(pkg, image)
	}
	switch {
	case found != nil:
	case r.Pull:
		d, err := r.pull(image)
		if err != nil {
			return nil, err
		}
		found = d.object
	case listed != nil:
		return &object{schema: declcfg.SchemaBundle, pkg: pkg, name: name, position: listed.Position, bundle: listed, versioned: true}, nil
	default:
		r.unmatched = append(r.unmatched, image)
		return nil, nil
	}
	found.bundle.Image = image
	return found, nil
}

func (r *rendering) named(pkg, name string) *object {
	if i := slices.IndexFunc(r.atHand, func(d *bundleDir) bool { return d.name == name && (pkg == "" || d.pkg == pkg) }); i >= 0 {
		return r.atHand[i].object
	}
	return nil
}

// splitImage returns the last part of an image's repository, and its tag less any "v".
func splitImage(image string) (repository, version string) {
	image, _, _ = strings.Cut(image[strings.LastIndex(image, "/")+1:], "@")
	repository, tag, _ := strings.Cut(image, ":")
	return strings.TrimSuffix(repository, "-bundle"), strings.TrimPrefix(tag, "v")
}

// tagged finds the bundle whose version is an image's tag. Among several packages, the repository decides.
func (r *rendering) tagged(pkg, image string) *object {
	repository, version := splitImage(image)
	found := slices.DeleteFunc(slices.Clone(r.atHand), func(d *bundleDir) bool {
		// A tag cannot hold a "+".
		return pkg != "" && d.pkg != pkg || strings.ReplaceAll(d.bundle.VersionString(), "+", "-") != version
	})
	alone := !slices.ContainsFunc(r.atHand, func(d *bundleDir) bool { return d.pkg != r.atHand[0].pkg })
	if i := slices.IndexFunc(found, func(d *bundleDir) bool { return pkg != "" || alone || d.pkg == repository || slices.Contains(r.own, d) }); i >= 0 {
		return found[i].object
	}
	return nil
}

// guess makes a bundle of which only the version is known, which is enough for a graph.
func (r *rendering) guess(pkg, name, version string, at catalog.Position) *object {
	o := &object{schema: declcfg.SchemaBundle, pkg: pkg, name: name, position: at, bundle: &catalog.Bundle{Name: name, Package: pkg, Position: at}}
	own := property.MustBuildPackage(pkg, version)
	o.readVersion(document.Of(at.File, at.Line, own.Value))
	o.check(o.bundle.AddProperty(catalog.Property{Type: own.Type, Value: own.Value, Position: at}))
	r.guessed = append(r.guessed, name)
	return o
}
