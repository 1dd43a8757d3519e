package publish_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/shared"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/inputs"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// Of each public catalog, the newest release that there is a directory for is taken out, with any that is
// newer. Publishing it, with the channels and edges that it had, gives back the text that opm writes for it.
func TestNewestReleaseComesBack(t *testing.T) {
	corpus := shared.Path(t, "corpus")
	tried := 0
	for _, dir := range worldtest.Must(filepath.Glob(filepath.Join(corpus, "community", "*", "*"))) {
		bundles := filepath.Join(corpus, "bundles", filepath.Base(dir))
		if _, err := os.Stat(bundles); err != nil {
			continue
		}
		pkg := worldtest.Must(load.Source(t.Context(), dir, load.Options{})).Packages[0]
		newestFirst := slices.SortedFunc(slices.Values(pkg.Bundles), func(a, b *catalog.Bundle) int { return catalog.CompareBundles(b, a) })
		i := slices.IndexFunc(newestFirst, func(b *catalog.Bundle) bool { return load.Path{Name: bundles}.Join(b.Version.String()).IsDir() })
		if i < 0 || i == len(newestFirst)-1 {
			continue
		}
		tried++
		t.Run(filepath.Base(filepath.Dir(dir))+"/"+newestFirst[i].Name, func(t *testing.T) {
			config := without(*worldtest.Must(declcfg.LoadFS(t.Context(), os.DirFS(dir))), newestFirst[:i]...)
			comesBack(t, config, pkg, newestFirst[i], filepath.Join(bundles, newestFirst[i].Version.String()))
		})
	}
	if tried < 10 {
		t.Errorf("only %d catalogs were tried", tried)
	}
}

func without(config declcfg.DeclarativeConfig, bundles ...*catalog.Bundle) declcfg.DeclarativeConfig {
	stays := func(name string) bool { return !slices.Contains(group.Map(bundles, catalog.NameOf), name) }
	config.Bundles = group.Filter(config.Bundles, func(b declcfg.Bundle) bool { return stays(b.Name) })
	config.Channels = group.Map(config.Channels, func(c declcfg.Channel) declcfg.Channel {
		c.Entries = group.Filter(c.Entries, func(e declcfg.ChannelEntry) bool { return stays(e.Name) })
		return c
	})
	config.Channels = group.Filter(config.Channels, func(c declcfg.Channel) bool { return len(c.Entries) > 0 })
	return config
}

func comesBack(t *testing.T, config declcfg.DeclarativeConfig, pkg *catalog.Package, b *catalog.Bundle, dir string) {
	less := without(config, b)
	files{"catalog.yaml": asOPMWrites(&less, declcfg.WriteYAML)}.enter(t)

	// Some of these graphs have faults, which are not the question here.
	args := inputs.CheckArgs{Paths: []string{"catalog.yaml"}, Only: []string{check.PolicyRules()[0].ID}}
	for _, c := range pkg.Channels {
		if e := c.Entry(b.Name); e != nil {
			at := load.Placement{Channels: []string{c.Name}, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange.String()}
			if _, err := write(t, dir, b.Image, at, args); err != nil {
				t.Fatal(err)
			}
		}
	}
	text := string(worldtest.Must(os.ReadFile("catalog.yaml")))
	got := worldtest.Must(declcfg.LoadReader(strings.NewReader(text)))
	if asOPMWrites(got, declcfg.WriteYAML) != text {
		t.Error("opm would write the result in another way")
	}
	gotLines, wantLines := canonical(*got), canonical(config)
	for i := range max(len(gotLines), len(wantLines)) {
		if i >= min(len(gotLines), len(wantLines)) || gotLines[i] != wantLines[i] {
			t.Fatalf("at line %d:\n got %.200q\nwant %.200q", i+1, gotLines[i:min(i+4, len(gotLines))], wantLines[i:min(i+4, len(wantLines))])
		}
	}
}

// canonical returns a catalog's lines. The order of a channel's entries means nothing.
func canonical(config declcfg.DeclarativeConfig) []string {
	for _, c := range config.Channels {
		slices.SortFunc(c.Entries, func(a, b declcfg.ChannelEntry) int { return strings.Compare(a.Name, b.Name) })
	}
	return strings.Split(asOPMWrites(&config, declcfg.WriteYAML), "\n")
}
