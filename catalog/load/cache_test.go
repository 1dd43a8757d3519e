package load_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/fbctest"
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
