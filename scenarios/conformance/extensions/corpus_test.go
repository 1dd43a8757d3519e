package extensions

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/pkg/image"
	"github.com/operator-framework/operator-registry/pkg/registry"
	"github.com/sirupsen/logrus"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/internal/shared"
	"github.com/olmsim/olmsim/scenarios/story"
	"github.com/olmsim/olmsim/scenarios/story/extensions"
)

// commonAPIs are served by many clusters. Without them, more real bundles would fail, and all in one way.
var commonAPIs = []story.API{
	{Group: "cert-manager.io", Version: "v1", Kind: "Certificate"},
	{Group: "cert-manager.io", Version: "v1", Kind: "Issuer"},
	{Group: "monitoring.coreos.com", Version: "v1", Kind: "ServiceMonitor"},
	{Group: "monitoring.coreos.com", Version: "v1", Kind: "PodMonitor"},
	{Group: "monitoring.coreos.com", Version: "v1", Kind: "PrometheusRule"},
}

// TestRealBundles asks diagnose about an extension for each package's newest bundle, before OLM v1 has seen it.
// There must be an error just where OLM v1 then fails.
func TestRealBundles(t *testing.T) {
	root := shared.Path(t, "corpus/bundles")
	packages, err := os.ReadDir(root)
	check(t, err)
	c := start(t)
	logrus.SetLevel(logrus.WarnLevel) // operator-registry tells of each optional file that a bundle lacks.
	var agreed, installed int
	for _, each := range packages {
		t.Run(each.Name(), func(t *testing.T) {
			p := c.newPlayer(t, each.Name())
			t.Cleanup(p.collectGarbage)
			p.askFor(newestBundle(t, filepath.Join(root, each.Name())))
			foreseen := p.diagnose(p.withCatalogs())[objectOf(p.name)]
			p.settle()
			failure := p.statusOf(p.list(extensionKind)[0]).retrying()
			if (failure == "") != (len(foreseen) == 0) {
				t.Fatalf("OLM v1 says %q, and olmsim has foreseen %+v", failure, foreseen)
			}
			agreed++
			if failure == "" {
				installed++
			} else {
				t.Logf("OLM v1: %s\nolmsim: %s", failure, foreseen[0].Message)
			}
		})
	}
	t.Logf("olmsim has OLM v1's verdict for %d of %d packages, of which %d install", agreed, len(packages), installed)
}

func newestBundle(t *testing.T, dir string) string {
	manifests, err := filepath.Glob(filepath.Join(dir, "*", "manifests"))
	check(t, err)
	version := func(manifests string) semver.Version {
		v, err := semver.ParseTolerant(filepath.Base(filepath.Dir(manifests)))
		check(t, err)
		return v
	}
	return filepath.Dir(slices.MaxFunc(manifests, func(a, b string) int { return version(a).Compare(version(b)) }))
}

// askFor makes a catalog of one bundle, as operator-registry renders it, and an extension for that.
func (p *player) askFor(dir string) {
	reference := "example.invalid/" + p.name
	check(p.t, os.MkdirAll(filepath.Dir(p.path(reference)), 0o700))
	check(p.t, os.Symlink(dir, p.path(reference)))
	input, err := registry.NewImageInput(image.SimpleReference(reference), dir)
	check(p.t, err)
	b := input.Bundle
	_, properties, err := registry.ObjectsAndPropertiesFromBundle(b)
	check(p.t, err)
	var content bytes.Buffer
	check(p.t, declcfg.WriteJSON(declcfg.DeclarativeConfig{
		Packages: []declcfg.Package{{Schema: declcfg.SchemaPackage, Name: b.Package, DefaultChannel: "stable"}},
		Channels: []declcfg.Channel{{Schema: declcfg.SchemaChannel, Package: b.Package, Name: "stable", Entries: []declcfg.ChannelEntry{{Name: b.Name}}}},
		Bundles:  []declcfg.Bundle{{Schema: declcfg.SchemaBundle, Package: b.Package, Name: b.Name, Image: reference, Properties: properties}},
	}, &content))

	p.serveCommonAPIs(b)
	p.apply(extensions.CreateNamespace{Name: p.name})
	p.setCatalog(extensions.SetCatalog{Name: p.name}, content.Bytes())
	p.serveCatalogs()
	p.apply(extensions.SetExtension{Name: p.name, Namespace: p.name, Package: b.Package})
}

// serveCommonAPIs provides a CRD that takes anything for each common API, unless the bundle has its own.
func (p *player) serveCommonAPIs(b *registry.Bundle) {
	provided, err := b.ProvidedAPIs()
	check(p.t, err)
	for _, api := range commonAPIs {
		crd := story.CRD{Group: api.Group, Kind: api.Kind, Versions: []string{api.Version}, Storage: api.Version}.Manifest()
		crd.Spec.Versions[0].Schema.OpenAPIV3Schema = &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
		if _, own := provided[registry.APIKey{Group: api.Group, Version: api.Version, Kind: api.Kind, Plural: api.Plural()}]; own {
			p.delete(crd)
		} else {
			p.create(crd)
		}
		p.crd(crd.Name)
	}
}

// collectGarbage deletes the extension's objects outside its namespace, whose names the next bundle may have too.
func (p *player) collectGarbage() {
	owned := client.MatchingLabels{"olm.operatorframework.io/owner-name": p.name}
	for _, kind := range []client.Object{
		&apiextensionsv1.CustomResourceDefinition{}, &rbacv1.ClusterRole{}, &rbacv1.ClusterRoleBinding{},
		&admissionv1.ValidatingWebhookConfiguration{}, &admissionv1.MutatingWebhookConfiguration{},
	} {
		check(p.t, p.kube.DeleteAllOf(p.ctx, kind, owned))
	}
}
