// Package fixtest breaks catalogs from a seed, and mends them as check --fix does.
package fixtest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/check/fix"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// The package and the channel of a generated catalog.
const (
	Package = "app"
	Channel = "stable"
)

func name(i int) string    { return Package + ".v" + version(i) }
func version(i int) string { return fmt.Sprintf("%d.%d.0", 1+i/4, i%4) }

// Broken returns a sound catalog into which one to three mistakes have been put, and its bundles,
// oldest first. It is in one of the forms in which files are saved. A mistake may do no harm.
func Broken(seed uint64) (text []byte, bundles []string) {
	r := rand.New(rand.NewPCG(seed, 0))
	config := declcfg.DeclarativeConfig{Packages: []declcfg.Package{{Schema: declcfg.SchemaPackage, Name: Package, DefaultChannel: Channel}}}
	entries := soundEntries(r)
	for i := range entries {
		bundles = append(bundles, name(i))
		config.Bundles = append(config.Bundles, declcfg.Bundle{
			Schema: declcfg.SchemaBundle, Package: Package, Name: name(i), Image: "example.com/app:" + version(i),
			Properties: []property.Property{property.MustBuildPackage(Package, version(i))},
		})
	}
	for range 1 + r.IntN(3) {
		slip(r, entries)
	}
	r.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	config.Channels = []declcfg.Channel{{Schema: declcfg.SchemaChannel, Package: Package, Name: Channel, Entries: entries}}

	var out bytes.Buffer
	if err := []declcfg.WriteFunc{declcfg.WriteYAML, declcfg.WriteJSON}[r.IntN(2)](config, &out); err != nil {
		panic(err)
	}
	forms := []*strings.Replacer{strings.NewReplacer(), strings.NewReplacer("\n", "\r\n"), strings.NewReplacer(".0\n", ".0 # kept\n")}
	if out.Bytes()[0] == '{' {
		forms[2] = strings.NewReplacer("\n", "", "    ", "", ": ", ":")
	}
	return []byte(forms[r.IntN(len(forms))].Replace(out.String())), bundles
}

func soundEntries(r *rand.Rand) []declcfg.ChannelEntry {
	entries := make([]declcfg.ChannelEntry, 3+r.IntN(8))
	for i := range entries {
		e := &entries[i]
		if e.Name = name(i); i > 0 {
			e.Replaces = name(i - 1)
		}
		if i > 1 && entries[i-1].Skips == nil && r.IntN(5) == 0 {
			e.Replaces, e.Skips = name(i-2), []string{name(i - 1)}
		}
		if i > 1 && r.IntN(5) == 0 {
			e.SkipRange = fmt.Sprintf(">=%s <%s", version(r.IntN(i)), version(i))
		}
	}
	return entries
}

func slip(r *rand.Rand, entries []declcfg.ChannelEntry) {
	i := 1 + r.IntN(len(entries)-1)
	switch e := &entries[i]; r.IntN(6) {
	case 0:
		e.Replaces = ""
	case 1:
		e.Replaces = strings.Replace(e.Replaces, ".v", ".", 1)
	case 2:
		e.Replaces = name(r.IntN(i))
	case 3:
		e.SkipRange = "<v" + version(i)
	case 4:
		e.Skips = nil
	case 5:
		if skipped := name(r.IntN(i)); !slices.Contains(e.Skips, skipped) {
			e.Skips = append(e.Skips, skipped)
		}
	}
}

// Input returns a check of a catalog by the usual rules, each named so that all can be mended.
func Input(t testing.TB, path string) check.Input {
	t.Helper()
	c, err := load.Source(t.Context(), path, load.Options{Manifests: true})
	if err != nil {
		t.Fatal(err)
	}
	rules, _ := check.Select(nil, nil, nil)
	named := group.Map(rules, func(r *check.Rule) string { return r.ID })
	return check.Input{Targets: []check.Target{{Catalogs: []*catalog.Catalog{c}}}, Rules: rules, Named: named}
}

// Fix mends the files of a check.
func Fix(t testing.TB, in check.Input) fix.Plan {
	t.Helper()
	files := new(patch.Files)
	report := worldtest.Must(check.Run(t.Context(), in))
	plan, err := fix.New(t.Context(), in, files, nil).Plan(report.Findings)
	if err != nil {
		t.Fatal(err)
	}
	changes, err := files.Apply(plan.Edits)
	if err == nil {
		err = patch.Write(changes)
	}
	if err != nil {
		t.Fatal(err)
	}
	return plan
}
