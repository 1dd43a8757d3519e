//go:build containers_image_openpgp

package render

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"github.com/operator-framework/operator-registry/alpha/action"
	"github.com/operator-framework/operator-registry/alpha/action/migrations"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/pkg/image"
	"github.com/sirupsen/logrus"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/shared"
)

const reference = "example.com/bundle:1"

func TestEveryBundleRendersAsInOPM(t *testing.T) {
	logrus.SetOutput(io.Discard)
	var dirs []string
	for _, pattern := range []string{"bundles/*/*/manifests", "bundles/*/*/bundle/manifests", "repos/*/bundle/*/manifests"} {
		found, _ := filepath.Glob(filepath.Join(shared.Path(t, "corpus"), pattern))
		dirs = append(dirs, found...)
	}
	rendered, refused := 0, 0
	for _, manifests := range dirs {
		dir := filepath.Dir(manifests)
		release, readErr := load.New(t.Context(), load.Options{}).Release(dir, reference, load.Placement{})
		for form, level := range map[load.BundleForm]string{load.BundleObjects: migrations.NoMigrations, load.CSVMetadata: "bundle-object-to-csv-metadata"} {
			want, theirs := renderedByOPM(t, dir, level)
			got, ours := declcfg.Bundle{}, readErr
			if ours == nil {
				got, ours = release.Object(form)
			}
			switch {
			case (ours == nil) != (theirs == nil):
				t.Errorf("%s with %s: we find %v, and opm %v", dir, form, ours, theirs)
			case ours != nil:
				refused++
			case asJSON(t, got) != asJSON(t, want.Bundles[0]):
				t.Errorf("%s with %s is not as opm renders it", dir, form)
			default:
				rendered++
			}
		}
	}
	if t.Logf("of %d bundles in two forms, %d are alike, and both refuse %d", len(dirs), rendered, refused); rendered < 500 {
		t.Error("too few were compared")
	}
}

func renderedByOPM(t *testing.T, dir, level string) (*declcfg.DeclarativeConfig, error) {
	migration, err := migrations.NewMigrations(level)
	if err != nil {
		t.Fatal(err)
	}
	return action.Render{
		Refs: []string{dir}, AllowedRefMask: action.RefBundleDir, Registry: &image.MockRegistry{}, Migrations: migration,
		ImageRefTemplate: template.Must(template.New("image").Parse(reference)),
	}.Run(t.Context())
}

func asJSON(t *testing.T, b declcfg.Bundle) string {
	var text bytes.Buffer
	if err := declcfg.WriteJSON(declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{b}}, &text); err != nil || !strings.Contains(text.String(), reference) {
		t.Fatalf("%s was not written: %v", b.Name, err)
	}
	return text.String()
}
