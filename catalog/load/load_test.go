package load_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
)

const sound = `schema: olm.package
name: a
defaultChannel: stable
---
schema: olm.channel
package: a
name: stable
entries:
- name: a.v1
- name: a.v2
  replaces: a.v1
---
schema: olm.bundle
package: a
name: a.v1
image: example.com/a:1
properties:
- type: olm.package
  value: {packageName: a, version: 1.0.0}
---
schema: olm.bundle
package: a
name: a.v2
image: example.com/a:2
properties:
- type: olm.package
  value: {packageName: a, version: 2.0.0}
`

func allFaults(c *catalog.Catalog) []catalog.Fault {
	faults := slices.Clone(c.Faults)
	for _, p := range c.Packages {
		faults = append(faults, p.Faults...)
	}
	return faults
}

func mustLoad(t *testing.T, text string) *catalog.Catalog {
	t.Helper()
	c, err := (load.Options{}).Reader(context.Background(), "f", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func registryRefuses(text string) bool {
	config, err := declcfg.LoadReader(strings.NewReader(text))
	if err == nil {
		_, err = declcfg.ConvertToModel(*config)
	}
	return err != nil
}

func edit(old, replacement string) string { return strings.Replace(sound, old, replacement, 1) }

func TestFaults(t *testing.T) {
	const deprecations = "---\nschema: olm.deprecations\npackage: a\nentries:\n"
	for text, want := range map[string]string{
		sound: "",
		sound + "---\nschema: other\nentries: {a: 1}":                                     "",
		sound + "- {type: other, value: [1]}":                                             "",
		edit("defaultChannel", "DefaultChannel"):                                          "",
		edit("  replaces: a.v1", "  skips: [a.v1]\n  skip_range: no"):                     "",
		edit("version: 2.0.0", "version: v2.0.0"):                                         `f:27: version "v2.0.0" of a.v2 is not a semantic version: write 2.0.0`,
		edit("version: 2.0.0", "version: 2.10"):                                           "f:27: olm.package.version is the number 2.10, expected text: put it in quotes",
		edit("version: 2.0.0", "version: 1.0.0"):                                          "f:21: a.v2 has the same version as a.v1",
		edit("version: 2.0.0", "version: 2.0.0, release: '1'"):                            "f:27: a.v2 has a release, so it must be named a-v2.0.0-1",
		edit("name: a.v2\nimage", "name: a.v1\nimage"):                                    `f:21: duplicate bundle "a.v1": the first is at f:13`,
		edit("  replaces: a.v1", "  skipRange: <2.0.0"):                                   "f:5: channel stable has 2 heads, a.v1 and a.v2: all but one must be replaced or skipped, and a skipRange does not count",
		edit("replaces: a.v1", "replaces: a.v1\n  skipRange: <2.0"):                       `f:12: skipRange of a.v2: "<2.0" is not a version range`,
		edit("- name: a.v1", "- {name: a.v1, replaces: a.v1}"):                            "f:9: channel stable has a cycle",
		edit("- name: a.v1", "- {name: a.v1, replaces: a.v2}"):                            "f:5: channel stable has no head",
		edit("defaultChannel: stable", "defaultChannel: stabel"):                          `f:1: the default channel of a, "stabel", does not exist; the nearest is "stable"`,
		edit("name: stable", "name: 3.10"):                                                "f:7: name is the number 3.10, expected text: put it in quotes",
		edit("name: stable", "name: on"):                                                  "f:7: name is the boolean true, expected text",
		edit("example.com/a:2", "example.com/A:2"):                                        `f:24: image "example.com/A:2" of a.v2`,
		edit("schema: olm.package", "kind: Package"):                                      "f:1: a document has no schema field",
		sound + "- {type: other}":                                                         `f:28: property "other" has no value`,
		sound + "- {type: olm.bundle.object, value: {data: '!'}}":                         "f:28: olm.bundle.object.data",
		sound + "- type: olm.csv.metadata\n  value:\n    minKubeVersion: 1.30":            "f:30: olm.csv.metadata.minKubeVersion is the number 1.30",
		sound + deprecations + "- {reference: {schema: olm.bundle, name: b}, message: m}": `f:32: a deprecation refers to olm.bundle "b"`,
		sound + deprecations + "- {reference: {schema: olm.package}}":                     `f:32: the deprecation of olm.package "a" has no message`,
	} {
		got := ""
		if faults := allFaults(mustLoad(t, text)); len(faults) > 0 {
			got = faults[0].Error()
		}
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
		if registryRefuses(text) != (want != "") {
			t.Errorf("operator-registry disagrees on %q", want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		sound + "- {type: olm.package.required, value: {packageName: b, versionRange: '1'}}": "f:28: OLM cannot read the olm.package.required of a.v2",
		sound + "- {type: olm.constraint, value: {cel: {rule: 'properties.('}}}":             "f:28: OLM cannot read the olm.constraint of a.v2: CEL rule",
		edit("name: stable", "name: fast\nname: stable"):                                     `f:8: "name" appears twice`,
	} {
		c := mustLoad(t, text)
		if len(c.Warnings) != 1 || !strings.HasPrefix(c.Warnings[0].Error(), want) || len(allFaults(c)) > 0 || registryRefuses(text) {
			t.Errorf("got %v and faults %v, want %s", c.Warnings, allFaults(c), want)
		}
	}
}

func TestFactsComeFromMetadataOrEmbeddedCSV(t *testing.T) {
	const facts = `minKubeVersion: 1.20.0, nativeAPIs: [{version: v1, kind: Pod}],
      installModes: [{type: OwnNamespace, supported: yes}, {type: AllNamespaces, supported: false}]`
	const labels = `labels: {operatorframework.io/arch.s390x: supported, operatorframework.io/arch.arm64: unsupported}`
	csv := "{kind: ClusterServiceVersion, metadata: {" + labels + "}, spec: {" + facts + "}}"
	for _, property := range []string{
		"- {type: olm.csv.metadata, value: {" + labels + ", " + facts + "}}",
		"- {type: olm.bundle.object, value: {data: " + base64.StdEncoding.EncodeToString([]byte(csv)) + "}}",
	} {
		b := mustLoad(t, sound+property).Package("a").Bundle("a.v2")
		c := b.CSV
		got := fmt.Sprintln(c.MinKubeVersion, c.NativeAPIs, c.InstallModes, c.Architectures, c.OwnsAPIService, c.Position)
		if want := "1.20.0 [v1/Pod] [OwnNamespace] [s390x] false f:28\n"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if len(b.Properties) != 1 {
			t.Errorf("kept %d properties, want only olm.package", len(b.Properties))
		}
	}
}

func TestDirectory(t *testing.T) {
	dir := t.TempDir()
	head, bundles, _ := strings.Cut(sound, "schema: olm.bundle")
	err := os.CopyFS(dir, fstest.MapFS{
		"a/package.yml":  {Data: []byte(head)},
		"a/sub/bundles":  {Data: []byte("schema: olm.bundle" + bundles)},
		"a/README.md":    {Data: []byte("Prose: not: YAML.")},
		"a/.indexignore": {Data: []byte("*.md\r\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	c, err := load.Source(context.Background(), dir, load.Options{})
	if err != nil || len(allFaults(c)) > 0 {
		t.Fatal(err, c)
	}
	if got, want := c.Package("a").Bundle("a.v2").Position, (catalog.Position{File: filepath.Join(dir, "a/sub/bundles"), Line: 9}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	if err := os.Remove(filepath.Join(dir, "a/.indexignore")); err != nil {
		t.Fatal(err)
	}
	if _, err := load.Source(t.Context(), dir, load.Options{}); err == nil || !strings.Contains(err.Error(), "README.md:1: not valid YAML") || !strings.Contains(err.Error(), ".indexignore") {
		t.Errorf("got %v", err)
	}
}
