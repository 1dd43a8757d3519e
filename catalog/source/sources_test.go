package source_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/group"
)

// writeTree writes some files under a new current directory. What one holds goes by its name.
func writeTree(t *testing.T, names string) {
	t.Chdir(t.TempDir())
	for name := range strings.FieldsSeq(names) {
		files := map[string]string{name: "- not: [a catalog"}
		switch base := filepath.Base(name); {
		case base == "BUNDLE":
			dir := filepath.Dir(name)
			files = map[string]string{
				dir + "/manifests/csv.yaml": "{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: lamp.v1.0.0}, spec: {version: 1.0.0}}",
				dir + "/metadata/a.yaml":    "annotations: {operators.operatorframework.io.bundle.package.v1: lamp, operators.operatorframework.io.bundle.channels.v1: s}",
			}
		case base == "ci.yaml":
			files[name] = "updateGraph: semver-mode"
		case strings.Contains(name, "template"):
			files[name] = "entries:\n- name: lamp\n  schema: olm.package\nschema: olm.template.basic\n"
		case strings.HasPrefix(base, "channel"):
			files[name] = "name: s\npackage: lamp\nschema: olm.channel\n"
		case base == "configmap.yaml":
			files[name] = "kind: ConfigMap\ndata:\n  catalog: |\n    schema: olm.package\n    {\"schema\": \"olm.package\"}\n"
		case strings.HasSuffix(base, ".json"):
			files[name] = fbctest.JSON("lamp/s: 1.0.0")
		}
		for name, text := range files {
			if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(text), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestWhatIsFoundAtARoot(t *testing.T) {
	for files, want := range map[string]string{
		"catalogs/v4.9/a/c.json catalogs/v4.10/a/c.json README.md":            "2 catalogs for OpenShift 4.9 and 4.10",
		"v4.18/catalog/a/c.json v4.18/catalog-template.yaml v4.18/Dockerfile": "1 catalog (v4.18/catalog) and 1 template (v4.18/catalog-template.yaml) for OpenShift 4.18",
		"catalog-4-18/c.json catalog-4-18/stable-4.17/channel.yaml":           "1 catalog (catalog-4-18) for OpenShift 4.18",
		"fbc/ocp4.22.json fbc/ocp5.0.json templates/v4.22.yaml":               "2 catalogs and 1 template (templates/v4.22.yaml) for OpenShift 4.22 and 5.0",
		"operators/a/1.0.0/BUNDLE operators/b/ci.yaml operators/b/x/BUNDLE":   "2 package directories (operators)",
		"operators/test/ci.yaml": "1 package directory (operators)",
		"ci.yaml 1.0.0/BUNDLE":   "1 package directory",
		"bundle/BUNDLE bundle-community/BUNDLE config/configmap.yaml":     "2 bundles",
		"bundle/BUNDLE catalog/c.json test/catalog/c.json .github/c.json": "1 catalog (catalog) and 1 bundle (bundle)",
		"lamp/c.json shade/c.json README.md":                              "1 catalog",
		"east/c.json west/c.json":                                         "2 catalogs",
		"prod/c.json stage/c.json":                                        "2 catalogs",
		"fbc/packages/c.json fbc/channels/channel.yaml":                   "1 catalog (fbc)",
		"c.json more/channel.yaml README.md":                              "1 catalog",
	} {
		t.Run(files, func(t *testing.T) {
			writeTree(t, files)
			set, spec := source.New(t.Context(), source.Options{}), source.Spec{}
			found, err := set.FindRoots(&spec)
			if err != nil || found.Summary != "found "+want {
				t.Fatalf("%s, %v", found.Summary, err)
			}
			// No file that is not a catalog's is read.
			if _, err := set.Load(spec, source.Cluster{}); err != nil && !strings.Contains(err.Error(), "no packages") {
				t.Error(err)
			}
		})
	}
}

func TestInsideACatalogEveryFileIsRead(t *testing.T) {
	for _, files := range []string{"catalog/a/c.json catalog/README.md", "v4.18/a/c.json v4.18/a/README.md", "fbc/c.json fbc/README.md"} {
		writeTree(t, files)
		set, spec := source.New(t.Context(), source.Options{}), source.Spec{}
		if _, err := set.FindRoots(&spec); err != nil {
			t.Fatal(err)
		}
		if _, err := set.Load(spec, source.Cluster{}); err == nil || !strings.Contains(err.Error(), "README.md") {
			t.Errorf("%s: %v", files, err)
		}
	}
}

func TestACatalogThatDoesNotVaryIsOneValue(t *testing.T) {
	writeTree(t, "same/c.json v4.16/c.json v4.17/c.json operators/a/1.0.0/BUNDLE")
	given, err := source.ParseAll([]string{"same", "each=v{version}", "operators"})
	if err != nil {
		t.Fatal(err)
	}
	set := source.New(t.Context(), source.Options{})
	all := make([]source.Loaded, 8)
	var crowd sync.WaitGroup
	for i := range all {
		crowd.Go(func() {
			var err error
			on := source.Cluster{Minor: []string{"4.16", "4.17"}[i%2], OpenShift: true}
			if all[i], err = set.Load(source.Spec{Sources: given}, on); err != nil {
				t.Error(err)
			}
		})
	}
	crowd.Wait()
	for i, want := range []int{1, 2, 1} {
		values := group.Distinct(group.Map(all, func(l source.Loaded) *catalog.Catalog { return l.Catalogs[i] }))
		if len(values) != want {
			t.Errorf("%s is %d values", given[i].Name, len(values))
		}
	}
}

func TestASetStopsWithItsContext(t *testing.T) {
	writeTree(t, "c.json")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	spec := source.Spec{Sources: []source.Source{{Name: "c", Location: source.Location{Path: "c.json"}}}}
	if _, err := source.New(ctx, source.Options{}).Load(spec, source.Cluster{}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
