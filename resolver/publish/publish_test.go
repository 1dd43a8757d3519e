package publish_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/sirupsen/logrus"

	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/inputs"
	"github.com/olmsim/olmsim/resolver/publish"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

func TestMain(m *testing.M) {
	logrus.SetOutput(io.Discard) // operator-registry logs to it.
	m.Run()
}

type deaf struct{}

func (deaf) Note(string)           {}
func (deaf) Warn(string)           {}
func (deaf) Unread(...unread.Part) {}

// write publishes as the command does with --write.
func write(t *testing.T, dir, image string, at load.Placement, a inputs.CheckArgs) (*publish.Answer, error) {
	r := inputs.NewReader(t.Context(), deaf{})
	a.Config = &check.Config{}
	in, err := r.Publish(dir, image, at, a)
	if err != nil {
		return nil, err
	}
	answer, err := publish.Plan(t.Context(), in)
	if err != nil {
		return nil, err
	}
	return answer, patch.Write(answer.Changes)
}

type files map[string]string

// with adds a bundle directory of package a, in channel stable. Edges are more fields of its CSV's spec.
func (f files) with(dir, version, edges string) files {
	f[dir+"/metadata/annotations.yaml"] = "annotations: {operators.operatorframework.io.bundle.package.v1: a, operators.operatorframework.io.bundle.channels.v1: stable}"
	f[dir+"/manifests/csv.yaml"] = fmt.Sprintf("{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: a.v%s}, spec: {version: %[1]s, %s"+
		"displayName: A, installModes: [{type: AllNamespaces, supported: true}], install: {strategy: deployment, spec: {deployments: []}}}}", version, edges)
	return f
}

func (f files) enter(t *testing.T) {
	tree := fstest.MapFS{".git/HEAD": {}}
	for name, text := range f {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}
}

func asOPMWrites(config *declcfg.DeclarativeConfig, write declcfg.WriteFunc) string {
	var text bytes.Buffer
	if err := write(*config, &text); err != nil {
		panic(err)
	}
	return text.String()
}

func inStyle(spec string, write declcfg.WriteFunc) string {
	return asOPMWrites(worldtest.Must(declcfg.LoadReader(strings.NewReader(fbctest.JSON(spec)))), write)
}

// alike lets the fields of a property in JSON have any order, since loading a catalog sorts them.
func alike(a, b string) bool {
	lines := func(text string) []string { return slices.Sorted(strings.Lines(strings.ReplaceAll(text, ",", ""))) }
	return a == b || a[0] == '{' && slices.Equal(lines(a), lines(b))
}

// opm's own writers would leave the text as it is, and so a catalog that is rendered again has no diff.
func TestTextIsAsOPMWritesIt(t *testing.T) {
	releases := [][2]string{{"1.10.0", "replaces: a.v1.9.0, skips: [a.v1.9.1], "}, {"1.8.1", "replaces: a.v1.8.0, "}, {"1.8.2", ""}}
	for name, writer := range map[string]declcfg.WriteFunc{"c.yaml": declcfg.WriteYAML, "c.json": declcfg.WriteJSON} {
		for _, newline := range []string{"\n", "\r\n"} {
			for _, release := range releases {
				text := strings.ReplaceAll(inStyle("a/stable: 1.8.0 1.9.0\nb/s: 1.0.0", writer), "\n", newline)
				files{name: text}.with("bundle", release[0], release[1]).enter(t)
				at := load.Placement{Channels: []string{"stable", "alpha", "zeta"}}
				if answer, err := write(t, "bundle", "example.com/new:1", at, inputs.CheckArgs{Paths: []string{name}}); err != nil || answer.Refused {
					t.Fatalf("%s in %s: %v %+v", release, name, err, answer)
				}
				got := worldtest.Must(os.ReadFile(name))
				config := worldtest.Must(declcfg.LoadReader(bytes.NewReader(got)))
				worldtest.Must(declcfg.ConvertToModel(*config))
				if want := strings.ReplaceAll(asOPMWrites(config, writer), "\n", newline); !alike(string(got), want) || len(config.Channels) != 4 {
					t.Errorf("%s in %s: got\n%s\nwant\n%s", release, name, got, want)
				}
			}
		}
	}
}

const (
	semverCI = "fbc: {enabled: true, catalog_mapping: [{template_name: t.yaml, type: olm.semver, catalog_names: [v4.17, v4.18]}]}"
	basicCI  = "fbc: {enabled: true, catalog_mapping: [{template_name: t.yaml, type: olm.template.basic, catalog_names: [v4.17]}," +
		"{template_name: u.yaml, type: olm.template.basic, catalog_names: [v4.18]}]}"
	basic = "schema: olm.template.basic\nentries:\n- {schema: olm.package, name: a, defaultChannel: stable}\n" +
		"- {schema: olm.channel, package: a, name: stable, entries: [%s]}\n- {schema: olm.bundle, name: a.v1.0.0, image: 'example.com/a:1.0.0'}\n"
	image = "example.com/a:new"
)

// catalogOf writes a catalog whose images are those of the templates.
func catalogOf(spec string) string {
	config := worldtest.Must(declcfg.LoadReader(strings.NewReader(fbctest.JSON(spec))))
	for i, b := range config.Bundles {
		config.Bundles[i].Image = "example.com/" + strings.Replace(b.Name, ".v", ":", 1)
	}
	return asOPMWrites(config, declcfg.WriteYAML)
}

func TestLayouts(t *testing.T) {
	one := catalogOf("a/stable: 1.0.0")
	bySemver := catalogOf("a/stable-v1.0: 1.0.0 +1.0.1\na/stable-v1.0 1.0.1: skips 1.0.0")
	const sideLine = "a/stable: 1.0.0 1.1.0 1.1.1\na/stable 1.1.1: skips 1.0.0 1.1.0\na/old: 1.0.0"
	parts := strings.Split(one, "---\n")
	for _, c := range []struct {
		name  string
		files files
		// want has part of each file that changes.
		want     files
		refusal  string
		channels []string
		// drifts is set where the catalog is not what its template renders.
		drifts bool
	}{
		{
			name:  "a file for each object",
			files: files{"catalog/package.yaml": parts[1], "catalog/channel-stable.yaml": parts[2], "catalog/bundle-v1.0.0.yaml": parts[3]},
			want:  files{"catalog/channel-stable.yaml": "- name: a.v1.0.2\n", "catalog/bundle-v1.0.2.yaml": "type: olm.csv.metadata"},
		},
		{
			name: "a release-config.yaml names one template of two",
			files: files{
				"operators/a/ci.yaml": basicCI, "operators/a/1.0.2/release-config.yaml": "catalog_templates: [{template_name: u.yaml, channels: [fast]}]",
				"operators/a/catalog-templates/t.yaml": fmt.Sprintf(basic, "{name: a.v1.0.0}"), "catalogs/v4.17/a/catalog.yaml": one,
				"operators/a/catalog-templates/u.yaml": fmt.Sprintf(basic, "{name: a.v1.0.0}"), "catalogs/v4.18/a/catalog.yaml": one,
			},
			want: files{"operators/a/catalog-templates/u.yaml": "name: a.v1.0.2, image: ", "catalogs/v4.18/a/catalog.yaml": "name: fast"},
		},
		{
			name: "a semver template moves the skips to the new head",
			files: files{
				"operators/a/ci.yaml": semverCI, "catalogs/v4.17/a/catalog.yaml": bySemver, "catalogs/v4.18/a/catalog.yaml": bySemver,
				"operators/a/catalog-templates/t.yaml": "Schema: olm.semver\nStable:\n  Bundles:\n  - Image: example.com/a:1.0.0\n  - Image: example.com/a:1.0.1\n",
			},
			want: files{
				"operators/a/catalog-templates/t.yaml": "a:1.0.1\n  - Image: " + image,
				"catalogs/v4.17/a/catalog.yaml":        "- name: a.v1.0.1\n- name: a.v1.0.2\n  skips:\n  - a.v1.0.0\n  - a.v1.0.1\n",
				"catalogs/v4.18/a/catalog.yaml":        "name: a.v1.0.2",
			},
		},
		{
			name: "a semver template gets a list",
			files: files{
				"operators/a/ci.yaml": semverCI, "operators/a/1.0.2/release-config.yaml": "catalog_templates: [{template_name: t.yaml, channels: [Fast]}]",
				"operators/a/catalog-templates/t.yaml": "Schema: olm.semver\nStable:\n  Bundles:\n  - Image: example.com/a:1.0.0\n",
			},
			want: files{"operators/a/catalog-templates/t.yaml": "Fast:\n  Bundles:\n  - Image: " + image},
		},
		{
			name: "a first release makes its template",
			files: files{
				"operators/a/ci.yaml": semverCI, "operators/a/1.0.2/release-config.yaml": "catalog_templates: [{template_name: t.yaml, channels: [Stable]}]",
				"catalogs/v4.16/b/catalog.yaml": catalogOf("b/s: 1.0.0"), "catalogs/v4.18/b/catalog.yaml": catalogOf("b/s: 1.0.0"),
			},
			want: files{"operators/a/catalog-templates/t.yaml": "GenerateMajorChannels: true", "catalogs/v4.18/a/catalog.yaml": "name: stable-v1\n"},
		},
		{
			name:  "an entry that is written already gets its image",
			files: files{"template.yaml": fmt.Sprintf(basic, "{name: a.v1.0.0}, {name: a.v1.0.2, skips: [a.v1.0.0]}"), "catalog/c.yaml": one},
			want:  files{"template.yaml": image, "catalog/c.yaml": "- name: a.v1.0.2\n  skips:\n"},
		},
		{
			name: "a substitutes template holds whole bundles",
			files: files{"template.json": `{"schema":"olm.template.substitutes","entries":[` +
				strings.Join(strings.Fields(fbctest.JSON("a/stable: 1.0.0")), ",") + `],"substitutions":[]}`},
			want: files{"template.json": `"relatedImages":[{"name":"","image":"` + image},
		},
		{
			name:  "of two streams, the one that has what it replaces",
			files: files{"y-stream/a/c.yaml": catalogOf("a/stable: 2.0.0"), "z-stream/a/c.yaml": one},
			want:  files{"z-stream/a/c.yaml": "- name: a.v1.0.2\n"},
		},
		{
			name:  "a comment within an item stays with it",
			files: files{"template.yaml": strings.Replace(fmt.Sprintf(basic, "{name: a.v1.0.0}"), "'}\n", "'}\n  # build 7\n", 1)},
			want:  files{"template.yaml": "# build 7\n- {"},
		},
		{
			name: "a hotfix leaves a catalog the edges that its template lacks",
			files: files{
				"template.yaml":  fmt.Sprintf(basic, "{name: a.v1.0.0}, {name: a.v1.1.0, replaces: a.v1.0.0}") + "- {schema: olm.bundle, image: 'example.com/a:1.1.0'}\n",
				"catalog/c.yaml": catalogOf("a/stable: 1.0.0 1.1.0\na/stable 1.1.0: skips 0.9.0; range <0.5.0"),
			},
			want:   files{"template.yaml": "replaces: a.v1.0.2", "catalog/c.yaml": "replaces: a.v1.0.2\n  skipRange: <0.5.0\n  skips:\n  - a.v0.9.0\n"},
			drifts: true,
		},
		{
			name: "a catalog that does without a semver template's edges between minors",
			files: files{
				"template.yaml":  "Schema: olm.semver\nStable:\n  Bundles:\n  - Image: example.com/a:1.0.0\n  - Image: example.com/a:1.1.0\n",
				"catalog/c.yaml": catalogOf("a/stable-v1.1: 1.1.0\na/stable-v1.0: 1.0.0"),
			},
			want:   files{"template.yaml": image, "catalog/c.yaml": "- name: a.v1.1.0\nname: stable-v1.1"},
			drifts: true,
		},
		{
			name: "one semver template for the catalogs of all versions",
			files: files{
				"v4.17/catalog/c.yaml": bySemver, "v4.18/catalog/c.yaml": bySemver,
				"template.yaml": "Schema: olm.semver\nStable:\n  Bundles:\n  - Image: example.com/a:1.0.0\n  - Image: example.com/a:1.0.1\n",
			},
			want: files{"template.yaml": image, "v4.17/catalog/c.yaml": "  - a.v1.0.1\nname: stable-v1.0", "v4.18/catalog/c.yaml": "  - a.v1.0.1\nname: stable-v1.0"},
		},
		{
			name:     "a hotfix of a line that one channel skips, and another offers",
			files:    files{"catalog/c.yaml": catalogOf(sideLine)},
			channels: []string{"stable", "old"},
			want:     files{"catalog/c.yaml": "  - a.v1.1.0\n  - a.v1.0.2\n"},
		},
		{
			name:    "a hotfix off the chain is skipped only if another channel offers it",
			files:   files{"catalog/c.yaml": catalogOf(sideLine)},
			refusal: "2 heads",
		},
		{
			name:  "a hotfix does not bring back a line that a version has dropped",
			files: files{"v4.17/catalog/c.yaml": one, "v4.18/catalog/c.yaml": catalogOf("a/fast: 1.1.0")},
			want:  files{"v4.17/catalog/c.yaml": "- name: a.v1.0.2\n"},
		},
		{
			name:    "a release far below a channel is no hotfix",
			files:   files{"catalog/c.yaml": catalogOf("a/stable: 2.0.0")},
			refusal: "2 heads",
		},
		{
			name:    "a second head",
			files:   files{"catalog/c.yaml": catalogOf("a/stable: 1.0.0 1.0.1")},
			refusal: "2 heads",
		},
		{
			name:    "a new package, and two catalogs",
			files:   files{"prod/b/c.yaml": catalogOf("b/s: 1.0.0"), "stage/b/c.yaml": catalogOf("b/s: 1.0.0")},
			refusal: "give the PATH of one catalog",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := ".bundle"
			if c.files["operators/a/ci.yaml"] != "" {
				dir = "operators/a/1.0.2"
			}
			c.files.with(dir, "1.0.2", "replaces: a.v1.0.0, ").enter(t)
			at := load.Placement{Channels: c.channels}
			answer, err := write(t, dir, image, at, inputs.CheckArgs{})
			refusal := ""
			if err != nil {
				refusal = err.Error()
			} else if answer.Refused {
				refusal = answer.Report.Findings[0].Message
			}
			if (refusal == "") != (c.refusal == "") || !strings.Contains(refusal, c.refusal) {
				t.Fatalf("refused for %q", refusal)
			}
			expectChanges(t, c.files, c.want)
			if c.refusal != "" {
				return
			}
			isDrift := func(f finding.Finding) bool { return f.Rule == "template-drift" }
			if !c.drifts && slices.ContainsFunc(answer.Report.Findings, isDrift) {
				t.Errorf("found %+v", answer.Report.Findings)
			}
			if again, err := write(t, dir, image, at, inputs.CheckArgs{}); err != nil || again.Report != nil || slices.ContainsFunc(again.Notes, tellsOfChange) {
				t.Errorf("a second run: %v %+v", err, again)
			}
		})
	}
}

func tellsOfChange(note string) bool { return strings.Contains(note, "the directory differs") }

func TestRebuiltBundleIsNotTakenForPublished(t *testing.T) {
	files{"catalog/c.yaml": catalogOf("a/stable: 1.0.0")}.
		with(".first", "1.0.2", "replaces: a.v1.0.0, ").with(".second", "1.0.2", "replaces: a.v1.0.0, minKubeVersion: 1.30.0, ").enter(t)
	worldtest.Must(write(t, ".first", image, load.Placement{}, inputs.CheckArgs{}))
	answer := worldtest.Must(write(t, ".second", image, load.Placement{}, inputs.CheckArgs{}))
	if len(answer.Changes) > 0 || !slices.ContainsFunc(answer.Notes, tellsOfChange) {
		t.Errorf("%+v", answer)
	}
}

func TestOneFindingForATemplateAndItsCatalogs(t *testing.T) {
	one := catalogOf("a/stable: 1.0.0")
	files{"template.yaml": fmt.Sprintf(basic, "{name: a.v1.0.0}"), "v4.17/catalog/c.yaml": one, "v4.18/catalog/c.yaml": one}.
		with(".bundle", "1.0.2", "replaces: a.v1.0.0, minKubeVersion: soon, ").enter(t)
	answer := worldtest.Must(write(t, ".bundle", image, load.Placement{}, inputs.CheckArgs{}))
	listed := 0
	for _, f := range answer.Report.Findings {
		if f.Rule == "invalid-min-kube-version" && !f.Quiet {
			listed++
		}
	}
	if listed != 1 {
		t.Errorf("%+v", answer.Report.Findings)
	}
}

func expectChanges(t *testing.T, before, want files) {
	t.Helper()
	changed := 0
	err := filepath.WalkDir(".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		name = filepath.ToSlash(name)
		if text := string(worldtest.Must(os.ReadFile(name))); text != before[name] {
			if changed++; want[name] == "" || !strings.Contains(text, want[name]) {
				t.Errorf("%s should have %q:\n%s", name, want[name], text)
			}
		}
		return nil
	})
	if err != nil || changed != len(want) {
		t.Errorf("%d files have changed, and not %d: %v", changed, len(want), err)
	}
}
