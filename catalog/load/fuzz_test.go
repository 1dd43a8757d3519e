package load_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/model"
	"golang.org/x/text/encoding/unicode"

	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/load"
)

// What operator-registry accepts, we read as the same model; and what it refuses, we find a fault in.
func FuzzAgainstOperatorRegistry(f *testing.F) {
	f.Add(sound)
	f.Add(sound + `- {type: olm.gvk, value: {group: g, version: v1, kind: K}}
- type: olm.csv.metadata
  value:
    annotations: {a: b, olm.skipRange: <1.0.0}
    crdDescriptions: {owned: [{name: n1, version: v1, kind: K}]}
    description: text
    minKubeVersion: 1.30.0
relatedImages: [{name: x, image: "example.com/x@sha256:` + strings.Repeat("a", 64) + `"}]
`)
	f.Add(fbctest.JSON("a/s: 1.0.0 2.0.0\na/s 2.0.0: skips 0.1.0; range <1.0.0\na 1.0.0: needs b >=1.0.0; uses C; owns D; kube 1.30.0\na: deprecate 1.0.0"))
	for _, text := range unusualForms() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, ourErr := load.Options{}.Reader(t.Context(), "f", strings.NewReader(text))
		config, err := declcfg.LoadReader(bytes.NewReader([]byte(text)))
		// A text without packages is refused by every command, and one with a template is not a catalog.
		sound := ourErr == nil && len(allFaults(c)) == 0 && len(c.Packages) > 0
		if err == nil && len(config.Others) > 0 && strings.Contains(text, "olm.template") || strings.Contains(text, "olm.semver") {
			return
		}
		var reference model.Model
		if err == nil {
			reference, err = declcfg.ConvertToModel(*config)
		}
		switch {
		case err != nil && sound:
			t.Fatalf("we find no fault, and operator-registry: %v", err)
		case err != nil || len(reference) == 0:
			return
		case ourErr != nil:
			return // We refuse it with a message. Its YAML parser is not ours, and passes over some text.
		case !sound || len(c.Packages) != len(reference):
			t.Fatalf("operator-registry accepts it, and we find %v", allFaults(c))
		}
		for _, pkg := range c.Packages {
			want := reference[pkg.Name]
			if want == nil || want.DefaultChannel.Name != pkg.DefaultChannel || len(want.Channels) != len(pkg.Channels) {
				t.Fatalf("package %s differs", pkg.Name)
			}
			for _, ch := range pkg.Channels {
				compareChannel(t, ch, want.Channels[ch.Name])
			}
		}
	})
}

const plain = `schema: olm.package
name: a
defaultChannel: s
---
schema: olm.channel
package: a
name: s
entries:
- name: a.v1
  replaces: a.v0
  skipRange: <1.0.0
---
schema: olm.bundle
package: a
name: a.v1
image: example.com/a
properties:
- {type: olm.package, value: {packageName: a, version: 1.0.0}}
`

// unusualForms returns one catalog as people and their editors may write it.
func unusualForms() []string {
	asJSON := fbctest.JSON("a/s: 1.0.0")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	forms := []string{wide, "\ufeff" + asJSON, asJSON + "null\n", asJSON + "---\nschema: other\n"}
	for _, start := range []string{"\ufeff", "\ufeff---\n", "---\n", "---\n---\n", "# a licence\n---\n", "\n---\n", "%YAML 1.1\n---\n", "{schema: other}\n---\n"} {
		forms = append(forms, start+plain)
	}
	for _, end := range []string{"---", "---\n", "---\n\n", "---\n# the end\n", "...\n", "---\nnull\n", "~: a\n", "on: a\n", "Name: a.v2\n"} {
		forms = append(forms, plain+end)
	}
	for _, edit := range [][]string{
		{"\n", "\r"}, {"\n", "\r\n"},
		{"---", "--- # next"}, {"---", "---#next"}, {"---", "--- !!map"}, {"---", "...\n---"}, {"---\n", "---\n\ufeff"},
		{"name: a\n", "name: &a a\n", "package: a", "package: *a"},
		{"<1.0.0\n", "<1.0.0\n  <<: {skipRange: <0.5.0}\n"},
		{"- name: a.v1\n", "- <<: [{replaces: x, skips: [y]}, {skips: [z]}]\n  name: a.v1\n"},
		{"a.v0", "!!binary YS52MA=="}, {"a.v0", "a.v0\n  Replaces: x"}, {"a.v0", "a.v0\n  replaces: x"},
	} {
		forms = append(forms, strings.NewReplacer(edit...).Replace(plain))
	}
	return forms
}

// Whatever opm makes of such a file, the other commands can read it.
func TestUnusualFormsAreReadOrNamed(t *testing.T) {
	for _, text := range unusualForms() {
		c, err := load.Options{}.Reader(t.Context(), "f", strings.NewReader(text))
		if err == nil && c.Package("a") == nil || err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

// Templates and plain manifests give a catalog or an error that names the file.
func FuzzOtherSources(f *testing.F) {
	f.Add("schema: olm.semver\ngenerateMajorChannels: true\nstable: {bundles: [{image: example.com/a:v1.0.0}, {image: example.com/a:v1.1.0}]}")
	f.Add("schema: olm.template.basic\nentries:\n- {schema: olm.package, name: a, defaultChannel: s}\n- {schema: olm.channel, package: a, name: s, entries: [{name: a.v1.0.0}]}\n- {schema: olm.bundle, image: example.com/a:v1.0.0}")
	f.Add("{apiVersion: v1, kind: List, items: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}]}")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := load.Options{Manifests: true}.Reader(t.Context(), "the-file", strings.NewReader(text))
		if err == nil && c == nil || err != nil && !strings.Contains(err.Error(), "the-file") {
			t.Errorf("got %v, %v", c, err)
		}
	})
}

// A file that holds no object, or one that is no part of a package, can still make opm refuse the catalog.
func TestFilesWithoutPackagesAreJudgedAsInOperatorRegistry(t *testing.T) {
	texts := []string{
		"", "\n", " ", "\t\n", "\ufeff", "# to come\n", "# to come", "---", "---\n", "---\n---\n", "---\n\n", "---\n# to come\n", "# a\n---\n# b\n",
		"...\n", "null", "null\n", "~\n", "{}", "{}\n{}\n", "[]", "42", `""`, "text", "%YAML 1.1\n---\n",
		"schema: other\n", "# a licence\n---\nschema: other\n", "schema: other\n---\n# the end\n", "{\"schema\": \"other\"}\nnull\n",
	}
	for _, properties := range []string{"null", "[]", "{}", "text", "[text]", "[{type: 1}]", "[{type: a, value: {}}]", "[{type: a}]"} {
		texts = append(texts,
			"schema: olm.channel\npackage: b\nname: t\nentries: [{name: b.v1.0.0}]\nproperties: "+properties+"\n",
			strings.Replace(plain, "defaultChannel: s\n", "defaultChannel: s\nproperties: "+properties+"\n", 1))
	}
	refused := 0
	for _, text := range texts {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "b.json"), []byte(fbctest.JSON("b/s: 1.0.0")), 0o600))
		must(t, os.WriteFile(filepath.Join(dir, "other.yaml"), []byte(text), 0o600))
		config, theirs := declcfg.LoadFS(t.Context(), os.DirFS(dir))
		if theirs == nil {
			_, theirs = declcfg.ConvertToModel(*config)
		}
		c, ours := load.Source(t.Context(), dir, load.Options{})
		if ours == nil && len(c.Refusals()) > 0 {
			ours = errors.New(c.Refusals()[0].Message)
		}
		if (ours == nil) != (theirs == nil) || ours != nil && !strings.Contains(ours.Error(), "other.yaml") {
			t.Errorf("%q: we find %v, and operator-registry %v", text, ours, theirs)
		}
		if theirs != nil {
			refused++
		}
	}
	if refused == 0 || refused == len(texts) {
		t.Errorf("operator-registry refuses %d of %d", refused, len(texts))
	}
}
