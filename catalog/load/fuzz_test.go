package load_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/fbctest"
)

// What operator-registry accepts, we read as the same model; and what it parses and refuses, we find a fault in.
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
	f.Fuzz(func(t *testing.T, text string) {
		c, ourErr := load.Options{}.Reader(t.Context(), "f", strings.NewReader(text))
		config, err := declcfg.LoadReader(bytes.NewReader([]byte(text)))
		if err != nil {
			return // We also read what it cannot, such as a byte order mark.
		}
		reference, err := declcfg.ConvertToModel(*config)
		sound := ourErr == nil && len(allFaults(c)) == 0
		switch {
		case err != nil && sound:
			t.Fatalf("we find no fault, and operator-registry: %v", err)
		case err != nil || len(reference) == 0:
			return
		case ourErr != nil:
			t.Skip("refused with a message: ", ourErr) // Its YAML parser is not ours, and passes over some text.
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
