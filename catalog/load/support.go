package load

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

// lifecycleSchema is provisional. To opm it is a foreign schema, so nothing in it is a fault.
const lifecycleSchema = "io.openshift.operators.lifecycles.v1alpha1"

// ReadSupport returns, by package, what the lifecycle documents of a file say. It passes over other documents.
func ReadSupport(file string) (map[string][]catalog.Support, error) {
	text, err := document.ReadFile(file)
	if err != nil {
		return nil, err
	}
	byPackage := map[string][]catalog.Support{}
	err = document.Each(file, text, func(doc document.Value) error {
		if schema, _ := document.Decode[string](doc.Field("schema")); schema != lifecycleSchema {
			return nil
		}
		pkg, statements, err := readLifecycle(doc)
		byPackage[pkg] = append(byPackage[pkg], statements...)
		return err
	})
	if err == nil && len(byPackage) == 0 {
		err = fmt.Errorf("%s: no document has the schema %s", file, lifecycleSchema)
	}
	return byPackage, err
}

// readLifecycle returns the releases that name OpenShift versions. It goes on after a release that it cannot read.
func readLifecycle(doc document.Value) (pkg string, statements []catalog.Support, err error) {
	if pkg, err = document.Decode[string](doc.Field("package")); err != nil {
		return "", nil, err
	}
	if pkg == "" {
		return "", nil, doc.Errorf("a lifecycle names no package")
	}
	releases, firstErr := doc.Field("versions").Items()
	for _, release := range releases {
		statement, err := readRelease(release)
		if err == nil && len(statement.OpenShift) > 0 {
			statements = append(statements, statement)
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return pkg, statements, firstErr
}

func readRelease(release document.Value) (s catalog.Support, err error) {
	platforms, err := release.Field("platformCompatibility").Items()
	if err != nil {
		return s, err
	}
	for _, platform := range platforms {
		if name, _ := document.Decode[string](platform.Field("name")); name != "openshift" {
			continue
		}
		versions, err := platform.Field("versions").Items()
		if err != nil {
			return s, err
		}
		for _, version := range versions {
			minor, err := readMinor(version)
			if err != nil {
				return s, err
			}
			s.OpenShift = append(s.OpenShift, minor)
		}
	}
	if release.Field("name").IsNull() {
		return s, release.Errorf("a version of a lifecycle has no name")
	}
	s.Release, err = readMinor(release.Field("name"))
	return s, err
}

var majorMinor = regexp.MustCompile(`^v?(\d+\.\d+)$`)

// readMinor takes an unquoted 4.10 as it is written.
func readMinor(v document.Value) (string, error) {
	text, err := document.Decode[document.Text](v)
	if err != nil {
		return "", err
	}
	match := majorMinor.FindStringSubmatch(string(text))
	if match == nil {
		return "", v.Errorf("a lifecycle has the version %q, which is not MAJOR.MINOR", text)
	}
	return match[1], nil
}

func (o *object) readSupport(doc document.Value) {
	var err error
	o.pkg, o.support, err = readLifecycle(doc)
	if placed, ok := errors.AsType[*document.Error](err); ok {
		o.warnf(document.Value{File: placed.File, Line: placed.Line}, "%s; that part is passed over", placed.Message)
	}
}

// makesPackage reports whether some objects have more than a lifecycle, which may be that of another catalog's package.
func makesPackage(objects []*object) bool {
	return slices.ContainsFunc(objects, func(o *object) bool { return o.schema != lifecycleSchema })
}
