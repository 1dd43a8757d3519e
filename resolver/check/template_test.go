package check

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
)

// loadFiles loads the file named template.yaml if there is one, and else all of them.
func (e example) loadFiles(known []*catalog.Catalog) *catalog.Catalog {
	dir := must(os.MkdirTemp("", "example"))
	defer func() { _ = os.RemoveAll(dir) }()
	for name, text := range e.files {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o750))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	source := dir
	if e.files["template.yaml"] != "" {
		source = filepath.Join(dir, "template.yaml")
	}
	return must(load.Source(context.Background(), source, load.Options{Manifests: true}, known...))
}

// basicTemplate has two entries in one channel. An image is given by its tag, or by the digit that its digest repeats.
func basicTemplate(images ...string) map[string]string {
	text := "schema: olm.template.basic\nentries:\n- {schema: olm.package, name: a, defaultChannel: s}\n" +
		"- {schema: olm.channel, package: a, name: s, entries: [" + twoEntries + "]}\n"
	for _, image := range images {
		suffix := ":" + image
		if len(image) == 1 {
			suffix = "@sha256:" + strings.Repeat(image, 64)
		}
		text += fmt.Sprintf("- {schema: olm.bundle, image: %q}\n", "example.com/a"+suffix)
	}
	return map[string]string{"template.yaml": text}
}

// packageDir takes pairs of a version and the version that it replaces.
func packageDir(pairs ...string) map[string]string {
	files := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]+"/manifests/csv.yaml"] = fmt.Sprintf(
			"apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nmetadata: {name: a.v%s}\nspec:\n  version: %[1]s\n  replaces: a.v%s\n", pairs[i], pairs[i+1])
		files[pairs[i]+"/metadata/annotations.yaml"] = "annotations: {operators.operatorframework.io.bundle.package.v1: a, operators.operatorframework.io.bundle.channels.v1: s}"
	}
	return files
}

// withReleaseConfig returns a package directory whose template has 1.0.0 and 2.0.0, and in which one release has an item for a template.
func withReleaseConfig(ci, version, item string) map[string]string {
	files := packageDir("1.0.0", "0.1.0", "2.0.0", "1.0.0", version, "1.0.0")
	files["ci.yaml"] = ci + "fbc: {enabled: true, catalog_mapping: [{template_name: t.yaml, catalog_names: [v4.18]}]}"
	files["catalog-templates/t.yaml"] = basicTemplate("1.0.0", "2.0.0")["template.yaml"]
	files[version+"/release-config.yaml"] = "catalog_templates: [{" + item + "}]"
	return files
}

const twoEntries = "{name: a.v1.0.0}, {name: a.v2.0.0, replaces: a.v1.0.0}"

var templateExamples = []example{
	{rule: "template-images", files: basicTemplate("1", "2")},
	{rule: "template-images", files: basicTemplate("1.0.0", "2")},
	{rule: "template-images", files: basicTemplate("1"), want: "error - list 2 bundles, and it has 1 image"},
	{rule: "template-images", files: basicTemplate("1.0.0", "2", "3"), want: "error - the rest are in no channel"},
	{rule: "template-images", files: basicTemplate("1", "2", "1"), want: "error - twice"},
	{rule: "invalid-catalog", files: basicTemplate("1.0.0"), want: "error a.v2.0.0 has no such bundle"},

	{rule: "release-pipeline", files: withReleaseConfig("", "3.0.0", "template_name: t.yaml, channels: [s], defaultChannel: s")},
	{rule: "release-pipeline", files: withReleaseConfig("", "2.0.0", "template_name: old.yaml, channels: [s]")},
	{rule: "release-pipeline", files: withReleaseConfig("", "0.5.0", "template_name: old.yaml, channels: [s]")},
	{rule: "release-pipeline", files: withReleaseConfig("", "1.0.1", "template_name: u.yaml, channels: [s]"), want: `error a.v1.0.1 the template "u.yaml"`},
	{rule: "release-pipeline", files: withReleaseConfig("", "3.0.0", "template_name: t.yaml, channels: [s], defaultChannel: f"), want: "error a.v3.0.0 defaultChannel f"},
	{rule: "release-pipeline", files: withReleaseConfig("updateGraph: semver-mode\n", "2.0.0", ""), want: "error - updateGraph beside fbc"},

	{rule: "template-drift", spec: two, files: basicTemplate("1", "2")},
	{rule: "template-drift", spec: two, files: packageDir("1.0.0", "0.1.0")},
	{rule: "template-drift", spec: "a/s: 1.0.0", files: basicTemplate("1", "2"), want: "warning - it lacks a.v2.0.0"},
	{rule: "template-drift", spec: three + "a/t: 3.0.0", files: basicTemplate("1", "2"), want: "warning - it also has channel t; it also has a.v3.0.0"},
	{rule: "template-drift", spec: two + "a/s 2.0.0: range <2.0.0", files: basicTemplate("1", "2"), want: `warning - has the skipRange "<2.0.0", not ""`},
	{rule: "template-drift", spec: two, files: basicTemplate("1.0.0", "2"), want: "warning - a.v1.0.0 has another image"},

	{rule: "replaces-unknown", files: packageDir("1.0.0", "0.1.0", "2.0.0", "1.0.0")},
	{rule: "replaces-unknown", files: packageDir("1.0.0", "0.1.0", "2.0.0", "1.0.1"), want: "error a.v1.0.0 replaces a.v1.0.1, which the package does not have"},
	{rule: "channel-heads", spec: three + "a/s 3.0.0: replaces 2.0.1", want: "error - a.v3.0.0 replaces a.v2.0.1, which is not in the channel"},
}
