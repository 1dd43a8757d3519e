package load_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/model"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/shared"
)

func registryModel(t testing.TB, dir string) model.Model {
	config, err := declcfg.LoadFS(t.Context(), os.DirFS(dir))
	if err != nil {
		t.Fatal(err)
	}
	m, err := declcfg.ConvertToModel(*config)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestCorpusLoadsAsInOperatorRegistry(t *testing.T) {
	corpus := shared.Path(t, "corpus")
	type counts struct{ Packages, Channels, Bundles int }
	var recorded map[string]counts
	text, _ := os.ReadFile(filepath.Join(corpus, "counts.json"))
	if err := json.Unmarshal(text, &recorded); err != nil || len(recorded) == 0 {
		t.Fatalf("counts.json: %v", err)
	}
	for name, want := range recorded {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, err := load.Source(context.Background(), filepath.Join(corpus, name), load.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if faults := allFaults(c); len(faults)+len(c.Warnings) > 0 {
				t.Fatal(faults, c.Warnings)
			}
			reference := registryModel(t, filepath.Join(corpus, name))
			got := counts{Packages: len(c.Packages)}
			for _, p := range c.Packages {
				got.Channels += len(p.Channels)
				got.Bundles += len(p.Bundles)
				if p.DefaultChannel != reference[p.Name].DefaultChannel.Name {
					t.Errorf("%s: default channel is %s", p.Name, p.DefaultChannel)
				}
				for _, ch := range p.Channels {
					compareChannel(t, ch, reference[p.Name].Channels[ch.Name])
				}
			}
			if got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func compareChannel(t *testing.T, ch *catalog.Channel, reference *model.Channel) {
	if head, _ := reference.Head(); len(ch.Entries) != len(reference.Bundles) || ch.Heads()[0].Name != head.Name {
		t.Errorf("%s: entries or head differ", ch.Position)
	}
	for _, e := range ch.Entries {
		want, b := reference.Bundles[e.Name], e.Bundle
		properties := want.PropertiesP
		var csv struct {
			Spec struct{ MinKubeVersion string }
		}
		if json.Unmarshal([]byte(want.CsvJSON), &csv) != nil && len(properties.CSVMetadatas) > 0 {
			csv.Spec.MinKubeVersion = properties.CSVMetadatas[0].MinKubeVersion
		}
		if e.Replaces != want.Replaces || !slices.Equal(e.Skips, want.Skips) || e.SkipRange.String() != want.SkipRange ||
			b.Version.String() != want.Version.String() || b.Image != want.Image || len(b.APIs) != len(properties.GVKs) ||
			len(b.Requirements) != len(properties.GVKsRequired)+len(properties.PackagesRequired) ||
			len(b.Manifests) != len(want.Objects) || cmp.Or(b.CSV, &catalog.CSV{}).MinKubeVersion != csv.Spec.MinKubeVersion ||
			(b.Deprecation != "") != (want.Deprecation != nil) {
			t.Errorf("%s: %s differs from operator-registry's", e.Position, e.Name)
		}
	}
}

// Many of the corpus's bundle directories are in its catalogs too, as opm rendered them.
func TestBundleDirectoriesGiveWhatOpmRendered(t *testing.T) {
	made, err := load.Source(context.Background(), shared.Path(t, "corpus/bundles"), load.Options{})
	must(t, err)
	rendered, err := load.Source(context.Background(), shared.Path(t, "corpus/community/v4.18"), load.Options{})
	must(t, err)
	facts := func(b *catalog.Bundle) string {
		text := fmt.Sprint(b.Version, b.CSV.MinKubeVersion, b.CSV.InstallModes, b.CSV.Architectures)
		for _, p := range b.Properties {
			text += p.Type + string(p.Value)
		}
		return text
	}
	compared := 0
	for _, pkg := range made.Packages {
		if pkg.Broken() {
			t.Error(pkg.Faults)
		}
		twin := rendered.Package(pkg.Name)
		for _, b := range pkg.Bundles {
			if twin != nil && twin.Bundle(b.Name) != nil {
				if compared++; facts(b) != facts(twin.Bundle(b.Name)) {
					t.Errorf("%s:\n got %s\nwant %s", b.Name, facts(b), facts(twin.Bundle(b.Name)))
				}
			}
		}
	}
	if t.Logf("%d packages, %d bundles compared", len(made.Packages), compared); compared == 0 {
		t.Error("nothing was compared")
	}
}
