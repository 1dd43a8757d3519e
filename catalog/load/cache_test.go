package load_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/shared"
)

// padding makes a catalog large enough to be cached.
var padding = strings.Repeat("\n", 40<<10)

func cached(t *testing.T, spec string) (file string, options load.Options) {
	file = filepath.Join(t.TempDir(), "c.json")
	must(t, os.WriteFile(file, []byte(fbctest.JSON(spec)+padding), 0o600))
	return file, load.Options{CacheDir: t.TempDir()}
}

// everything has every exported field of a model, so that one which the cache forgets is missed.
func everything(t *testing.T, source string, options load.Options) string {
	c, err := load.Source(t.Context(), source, options)
	if err != nil {
		t.Error(err)
		return ""
	}
	text, _ := json.Marshal(c)
	for _, pkg := range c.Packages {
		for _, ch := range pkg.Channels {
			text = fmt.Append(text, group.Map(ch.Entries, func(e *catalog.Entry) string { return e.SkipRange.String() }), len(ch.Edges()))
		}
		for _, b := range pkg.Bundles {
			text = fmt.Append(text, b.Requirements)
		}
	}
	return string(text)
}

func entries(options load.Options) []string {
	files, _ := filepath.Glob(filepath.Join(options.CacheDir, "catalogs", "*"))
	return files
}

const tangle = `a/s: 1.0.0 2.0.0-rc.1+b
	a/s 2.0.0-rc.1+b: skips 0.1.0; range <1.0.0
	a 1.0.0: needs b >=1.0.0; kube 1.30.0; property olm.maxOpenShiftVersion "4.16"
	a: deprecate 1.0.0
	a: deprecate s
	a: deprecate package
	b/s: 1.0.0
	b 1.0.0: uses C; property olm.package.required {"packageName":"b","versionRange":"soon"}
	c/s: 1.0.0
	c 1.0.0: owns C
	d/s: 1.0.0
	d 1.0.0: needs e >=1.0.0
	e/s: 1.0.0
	f/s: 1.0.0 +2.0.0`

func TestCacheGivesTheSameModel(t *testing.T) {
	check := func(t *testing.T, source string) {
		for _, manifests := range []bool{false, true} {
			options := load.Options{CacheDir: t.TempDir(), Manifests: manifests}
			want := everything(t, source, options)
			before, err := os.Stat(entries(options)[0])
			must(t, err)
			if everything(t, source, options) != want {
				t.Error("the model differs")
			}
			if after, _ := os.Stat(entries(options)[0]); !os.SameFile(before, after) {
				t.Error("the entry was written again, and so not used")
			}
		}
	}
	file, _ := cached(t, tangle)
	check(t, file)
	t.Run("corpus", func(t *testing.T) { check(t, shared.Path(t, "corpus/vendor/gatekeeper/v4.14")) })
}

func TestCacheLoadsWhatOnePackageCanReach(t *testing.T) {
	file, options := cached(t, strings.Replace(tangle, `; property olm.package.required {"packageName":"b","versionRange":"soon"}`, "", 1)+"\ne 1.0.0: property olm.label.required {\"label\":\"x\"}")
	everything(t, file, options)
	for only, want := range map[string]string{"a": "abcf", "c": "cf", "d": "abcdef", "unknown": "abcdef"} {
		options.Only = only
		c, err := load.Source(t.Context(), file, options)
		must(t, err)
		if got := strings.Join(group.Map(c.Packages, func(p *catalog.Package) string { return p.Name }), ""); got != want {
			t.Errorf("%s: got %s", only, got)
		}
	}
}

func TestCacheIsNeverStale(t *testing.T) {
	file, options := cached(t, tangle)
	dir, then := filepath.Dir(file), time.Now().Add(-time.Hour)
	text, _ := os.ReadFile(file)
	for _, change := range []func() error{
		func() error { return os.Chtimes(file, then, then) },
		func() error { // The size and the time stay as they were.
			must(t, os.WriteFile(file, []byte(strings.Replace(string(text), "1.30.0", "1.31.0", 1)), 0o600))
			return os.Chtimes(file, then, then)
		},
		func() error { return os.Rename(file, file+".yaml") },
		func() error { return os.WriteFile(file, []byte(fbctest.JSON("z/s: 1.0.0")), 0o600) },
		func() error { return os.WriteFile(filepath.Join(dir, ".indexignore"), []byte("c.json"), 0o600) },
	} {
		must(t, change())
		if everything(t, dir, options) != everything(t, dir, load.Options{}) {
			t.Error("the cache is stale")
		}
	}
}

func TestCacheOutlivesDamageAndCrowds(t *testing.T) {
	file, options := cached(t, tangle)
	want := everything(t, file, load.Options{})
	var crowd sync.WaitGroup
	for i := range 8 {
		crowd.Go(func() {
			if i == 4 {
				_, _ = load.CleanCache(options.CacheDir)
			}
			if everything(t, file, options) != want {
				t.Error("the model differs in a crowd")
			}
		})
	}
	crowd.Wait()
	everything(t, file, options)
	entry := entries(options)[0]
	good, _ := os.ReadFile(entry)
	for _, damaged := range [][]byte{nil, good[:len(good)/2], []byte(strings.Replace(string(good), "1.30.0", "1.31.0", 1))} {
		must(t, os.WriteFile(entry, damaged, 0o600))
		got := everything(t, file, options)
		if mended, _ := os.ReadFile(entry); got != want || !slices.Equal(mended, good) {
			t.Errorf("damage of %d bytes is not mended", len(damaged))
		}
	}
	if everything(t, file, load.Options{CacheDir: filepath.Join(file, "below-a-file")}) != want {
		t.Error("a cache that cannot be written is in the way")
	}
}

// Whatever is edited, the cache gives what a whole load gives.
func TestCacheFollowsEditsFileByFile(t *testing.T) {
	r := rand.New(rand.NewPCG(22, 22))
	dir, options := t.TempDir(), load.Options{CacheDir: t.TempDir()}
	must(t, os.WriteFile(filepath.Join(dir, "large.json"), []byte(fbctest.JSON("z/s: 1.0.0")+padding), 0o600))
	objects := append(slices.Collect(strings.Lines(fbctest.JSON(tangle))), `{"name": "no schema"}`, `{"schema": "olm.package", "name": "a", "name": "b"}`)
	for step := range 200 {
		file, text := filepath.Join(dir, fmt.Sprint(r.IntN(5), ".json")), ""
		for range r.IntN(5) {
			text += objects[r.IntN(len(objects))]
		}
		if text == "" {
			_ = os.Remove(file)
		} else {
			must(t, os.WriteFile(file, []byte(text), 0o600))
		}
		if got, want := everything(t, dir, options), everything(t, dir, load.Options{}); got != want {
			t.Fatalf("step %d:\n got %s\nwant %s", step, got, want)
		}
	}
}

func TestCacheHasEachBundleDirectory(t *testing.T) {
	dir, options := t.TempDir(), load.Options{CacheDir: t.TempDir(), Manifests: true}
	write := func(version, more string) {
		for name, text := range map[string]string{
			"manifests/csv.yaml": fmt.Sprintf("apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\n"+
				"metadata: {name: a.v%s, annotations: {olm.skipRange: <%[1]s}}\nspec: {version: %[1]s, replaces: a.v1.0.0, minKubeVersion: 1.30.0}\n", version) + padding,
			"metadata/annotations.yaml":  "annotations: {operators.operatorframework.io.bundle.package.v1: a, operators.operatorframework.io.bundle.channels.v1: s}",
			"metadata/dependencies.yaml": "dependencies: [{type: olm.package, value: {packageName: b, version: '>=1.0.0'}}" + more + "]",
		} {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, version, name)), 0o750))
			must(t, os.WriteFile(filepath.Join(dir, version, name), []byte(text), 0o600))
		}
	}
	write("1.0.0", "")
	write("2.0.0", "")
	everything(t, dir, options)
	before := group.Map(entries(options), func(file string) os.FileInfo {
		info, _ := os.Stat(file)
		return info
	})
	write("2.0.0", ", {type: olm.gvk, value: {group: g, version: v1, kind: K}}")
	for range 2 {
		if got, want := everything(t, dir, options), everything(t, dir, load.Options{Manifests: true}); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
	kept := slices.DeleteFunc(entries(options), func(file string) bool {
		info, _ := os.Stat(file)
		return !slices.ContainsFunc(before, func(old os.FileInfo) bool { return os.SameFile(old, info) })
	})
	if len(before) != 2 || len(kept) != 1 {
		t.Errorf("%d of %d entries were used again", len(kept), len(before))
	}
}
