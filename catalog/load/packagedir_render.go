package load

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// packageDirs is the Input of one package directory, or of a directory of them.
type packageDirs struct {
	// unread has the directories beside dirs that seem to be meant as such.
	unread unread.List
	loader *Loader
	dirs   []*packageDir
	// alone is set for a package directory that was given by itself.
	alone bool
}

// A templateChoice is the template that a package directory has for a minor of OpenShift.
type templateChoice struct {
	templateMapping
	// minor is the one that ci.yaml has the template for. It is the newest if there is none for the one asked about.
	minor string
}

// chooseTemplate returns false if ci.yaml keeps the package out of that minor's catalog.
// A package that was asked about by itself always gets a template.
func (p *packageDirs) chooseTemplate(dir *packageDir, openShift string) (choice templateChoice, published bool) {
	var newest semver.Version
	for _, m := range dir.ci.FBC.Mapping {
		choice.Template = cmp.Or(choice.Template, m.Template)
		for _, name := range m.Catalogs {
			minor := strings.TrimPrefix(string(name), "v")
			if minor == openShift {
				return templateChoice{m, minor}, true
			}
			if version, _ := semver.ParseTolerant(minor); version.GTE(newest) {
				choice, newest = templateChoice{m, minor}, version
			}
		}
	}
	return choice, p.alone || openShift == "" || choice.minor == ""
}

// filter splits bundles by whether their com.redhat.openshift.versions admits a minor of OpenShift.
func filter(bundles []*bundleDir, openShift string) (admitted []*bundleDir, filtered []*catalog.Bundle) {
	minor, err := semver.ParseTolerant(openShift)
	if err != nil {
		return bundles, nil
	}
	compare := func(limit *catalog.OpenShiftLimit) int {
		return cmp.Or(cmp.Compare(int(minor.Major), limit.Major), cmp.Compare(int(minor.Minor), limit.Minor))
	}
	for _, d := range bundles {
		versions, _ := d.bundle.OpenShiftRange() // One that cannot be read is for a check to report.
		if versions == nil || compare(versions.First) >= 0 && (versions.Last == nil || compare(versions.Last) <= 0) {
			admitted = append(admitted, d)
		} else {
			filtered = append(filtered, d.bundle)
		}
	}
	return admitted, filtered
}

func (p *packageDirs) variant(openShift string) Variant {
	v := Variant{MayBeEmpty: true}
	var key strings.Builder
	var unpublished []string
	var allFiltered []*catalog.Bundle
	for _, dir := range p.dirs {
		if !dir.ci.FBC.Enabled {
			_, filtered := filter(dir.bundles, openShift)
			allFiltered = append(allFiltered, filtered...)
			fmt.Fprintf(&key, "%q", group.Map(filtered, func(b *catalog.Bundle) string { return b.Name }))
			continue
		}
		v.HasTemplates = true
		choice, published := p.chooseTemplate(dir, openShift)
		fmt.Fprintf(&key, "%t%q", published, choice.Template)
		rendered := fmt.Sprintf("%s is rendered with %s, its template for OpenShift %s", dir.path, choice.Template, choice.minor)
		switch {
		case !published:
			unpublished = append(unpublished, dir.packageName())
		case choice.minor == openShift || choice.minor == "":
		case openShift != "":
			v.Notes = append(v.Notes, rendered+", since it has none for "+openShift)
		case len(dir.templates) > 1:
			v.Notes = append(v.Notes, rendered+"; --openshift picks another")
		}
	}
	keptOut := func(cause, names string) {
		v.Notes = append(v.Notes, fmt.Sprintf("%s keeps %s out of the catalog for OpenShift %s", cause, names, openShift))
	}
	if len(unpublished) > 0 {
		keptOut("fbc.catalog_mapping", phrase.And(phrase.Few(unpublished, 4)))
	}
	if len(allFiltered) > 0 {
		keptOut("com.redhat.openshift.versions", fewNames(allFiltered))
	}
	v.Key = key.String()
	return v
}

func (p *packageDirs) render(openShift string, known []*catalog.Catalog) (*catalog.Catalog, error) {
	all, images := &builder{}, indexImages(known)
	all.unread = slices.Clone(p.unread)
	var modeless []string
	for _, dir := range p.dirs {
		b := &builder{}
		var err error
		if !dir.ci.FBC.Enabled {
			dir.addByAnnotations(b, openShift)
		} else if choice, published := p.chooseTemplate(dir, openShift); published {
			err = p.addByTemplate(b, dir, choice.templateMapping, known, images)
		}
		if err != nil && !p.loader.tolerates(err) {
			return nil, err
		} else if err != nil {
			b.add(unreadableObject(dir.packageName(), err))
		}
		for _, err := range dir.errors {
			b.add(unreadableObject(dir.packageName(), err))
		}
		b.unread = append(b.unread, dir.unread...)
		b.warnings = append(b.warnings, dir.strangers()...)
		if dir.ci.FBC.Enabled {
			b.warnings = append(b.warnings, dir.pipelineFaults(known)...)
		}
		if !dir.ci.FBC.Enabled && dir.ci.UpdateGraph == "" && len(dir.bundles) > 1 {
			modeless = append(modeless, dir.path.String())
		}
		all.merge(b)
	}
	if len(modeless) > 0 {
		all.notef("%s %s no ci.yaml that names a mode, so replaces-mode is assumed: the edges are the CSVs' own",
			phrase.And(phrase.Few(modeless, 4)), phrase.Agree(len(modeless), "has", "have"))
	}
	return all.catalog(), nil
}

// strangers warns of each bundle that names another package than its directory is for: the one of
// the directory's name if some bundle has that, and else that of the oldest bundle.
func (dir *packageDir) strangers() []catalog.Fault {
	if !dir.hasCI || len(dir.bundles) == 0 {
		return nil
	}
	own := dir.path.Base()
	if !slices.ContainsFunc(dir.bundles, func(d *bundleDir) bool { return d.pkg == own }) {
		own = slices.MinFunc(dir.bundles, compareBundleDirs).pkg
	}
	others := group.Filter(dir.bundles, func(d *bundleDir) bool { return d.pkg != own })
	return group.Map(others, func(d *bundleDir) catalog.Fault {
		message := fmt.Sprintf("%s names the package %s, and lies among the releases of %s", d.name, d.pkg, own)
		return catalog.Fault{Kind: catalog.FaultDubious, Position: d.position, Bundle: d.name, Message: message}
	})
}

func (dir *packageDir) addByAnnotations(b *builder, openShift string) {
	for _, bundles := range group.By(dir.bundles, func(d *bundleDir) string { return d.pkg }) {
		admitted, filtered := filter(bundles, openShift)
		if len(admitted) == 0 {
			continue
		}
		pkg := b.addByAnnotations(admitted, cmp.Or(dir.ci.UpdateGraph, replacesMode))
		pkg.filtered = filtered
		// Among several bundles with none filtered, a missing default channel is a fault.
		if len(admitted) == 1 || len(filtered) > 0 {
			b.warnings = append(b.warnings, b.mendDefaultChannel(pkg, admitted)...)
		}
	}
}

func (p *packageDirs) addByTemplate(b *builder, dir *packageDir, m templateMapping, known []*catalog.Catalog, images imageIndex) error {
	template, mapped := dir.templates[m.Template]
	switch {
	case len(dir.bundles) == 0 && (!mapped || errors.Is(template.err, fs.ErrNotExist)):
		return nil
	case !mapped:
		return errorIn(dir.path.Join(ciFileName), "fbc.catalog_mapping does not say which template to use")
	case errors.Is(template.err, fs.ErrNotExist):
		var ok bool
		if template.doc, ok = dir.firstTemplate(m); !ok {
			missing := errorIn(dir.path.Join(ciFileName), "the template %s does not exist, and no %s names it", m.Template, releaseConfig)
			return append(dir.pendingErrors(nil), missing)[0] // One that cannot be read may be meant to.
		}
	case template.err != nil:
		return template.err
	}
	return p.loader.renderTemplate(b, template.doc, dir, known, images)
}

func (p *packageDirs) packages() []*catalog.Package {
	var all []*catalog.Package
	for _, dir := range p.dirs {
		all = append(all, &catalog.Package{Name: dir.packageName()})
		all = append(all, group.Map(dir.bundles, (*bundleDir).asPackage)...)
		for _, m := range dir.ci.FBC.Mapping {
			b := &builder{}
			_ = p.addByTemplate(b, dir, m, nil, indexImages(nil)) // What cannot be rendered adds nothing.
			all = append(all, b.catalog().Packages...)
		}
	}
	return slices.Clip(all)
}
