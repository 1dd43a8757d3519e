package load

import (
	"slices"
	"strings"
	"sync"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// An imageIndex finds the bundle that some catalogs have for an image.
type imageIndex func() map[string]*catalog.Bundle

func indexImages(catalogs []*catalog.Catalog) imageIndex {
	return sync.OnceValue(func() map[string]*catalog.Bundle {
		byImage := map[string]*catalog.Bundle{}
		for _, b := range slices.Backward(allBundles(catalogs...)) {
			byImage[catalog.ImageIdentity(b.Image)] = b
		}
		delete(byImage, "")
		return byImage
	})
}

// match finds the bundle in an image of a template, or returns nil. The package, and the name that
// the template's entry gives the bundle, may be empty.
func (r *rendering) match(pkg, image, name string) (*object, error) {
	listed := r.known()[catalog.ImageIdentity(image)]
	if listed != nil {
		pkg, name = listed.Package, listed.Name
	}
	found := r.named(pkg, name)
	if found == nil && listed == nil {
		found = r.tagged(pkg, image)
	}
	switch {
	case found != nil:
		return found.inImage(image), nil
	case r.loader.Pull:
		d, err := r.loader.pull(image)
		if err != nil {
			return nil, err
		}
		return d.inImage(image), nil
	case listed != nil:
		o := bundleObject(new(*listed))
		o.bundle.Deprecation = "" // That is for the template to say.
		return o, nil
	}
	return nil, nil
}

func (r *rendering) named(pkg, name string) *bundleDir {
	for _, d := range r.available {
		if d.name == name && (pkg == "" || d.pkg == pkg) {
			return d
		}
	}
	return nil
}

// splitImage returns the last part of an image's repository less any "-bundle", and its tag less any "v".
func splitImage(image string) (repository, version string) {
	image, _, _ = strings.Cut(image[strings.LastIndex(image, "/")+1:], "@")
	repository, tag, _ := strings.Cut(image, ":")
	return strings.TrimSuffix(repository, "-bundle"), strings.TrimPrefix(tag, "v")
}

// tagged finds the bundle whose version is an image's tag. It is of the given package or, failing
// that, of the one that the repository is named after.
func (r *rendering) tagged(pkg, image string) *bundleDir {
	repository, version := splitImage(image)
	if pkg == "" && len(r.dir.bundles) > 0 {
		pkg = r.dir.packageName()
	}
	onePackage := !slices.ContainsFunc(r.available, func(d *bundleDir) bool { return d.pkg != r.available[0].pkg })
	var ofRepository *bundleDir
	for _, d := range r.available {
		switch {
		case versionAsTag(d.bundle.VersionString()) != version:
		case d.pkg == pkg || pkg == "" && onePackage:
			return d
		case d.pkg == repository && ofRepository == nil:
			ofRepository = d
		}
	}
	return ofRepository
}

// guess completes a bundle of which only the name and the version are known, which is enough for a graph.
func (r *rendering) guess(b *catalog.Bundle, version string) *object {
	b.Guessed = true
	o := bundleObject(b)
	o.versioned = false
	own := property.MustBuildPackageRelease(b.Package, version, b.Release)
	o.readVersion(document.Of(b.Position.File, b.Position.Line, own.Value))
	o.check(b.AddProperty(catalog.Property{Type: own.Type, Value: own.Value, Position: b.Position}))
	r.guessed = append(r.guessed, b.Name)
	return o
}
