package extensions

import (
	"context"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/scenarios/story"
	"github.com/olmsim/olmsim/scenarios/story/extensions"
)

const (
	catalogKind   = "ClusterCatalog"
	extensionKind = "ClusterExtension"
	// storyLabel is on a story's catalogs and extensions. An extension selects its own story's catalogs by it.
	storyLabel = "example.com/story"
)

// fields is part of an object of OLM v1, whose Go types this module does not import.
type fields = map[string]any

// player plays one story on the live cluster.
type player struct {
	*liveCluster
	t    *testing.T
	ctx  context.Context
	name string
	// crdNames has every CRD that the story has mentioned.
	crdNames []string
	// digests has the content of each catalog, and served what its status was last written for.
	digests, served map[string]string
	// failures has the error of each extension's last reconcile.
	failures map[string]string
}

func (c *liveCluster) newPlayer(t *testing.T, name string) *player {
	p := &player{
		liveCluster: c, t: t, ctx: context.Background(), name: name,
		digests: map[string]string{}, served: map[string]string{}, failures: map[string]string{},
	}
	t.Cleanup(p.clear)
	return p
}

// clear deletes what would make the API server, and diagnose, slower for later stories.
func (p *player) clear() {
	for _, kind := range []string{extensionKind, catalogKind} {
		check(p.t, p.kube.DeleteAllOf(p.ctx, p.object(kind, ""), client.MatchingLabels{storyLabel: p.name}))
	}
	for _, name := range p.crdNames {
		p.delete(crdNamed(name))
	}
}

func (p *player) Play(action extensions.Action) extensions.Outcome {
	p.apply(action)
	p.settle()
	return p.outcome()
}

func (p *player) apply(action extensions.Action) {
	switch a := action.(type) {
	case extensions.CreateNamespace:
		p.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: a.Name}})
	case extensions.SetCatalog:
		p.publish(a)
	case extensions.DeleteCatalog:
		p.delete(p.object(catalogKind, a.Name))
	case extensions.SetExtension:
		p.setExtension(a)
	case extensions.CreateCRD:
		p.mention(a.CRD)
		p.create(a.CRD.Manifest())
	case extensions.AdoptCRD:
		p.patch(crdNamed(a.API.CRDName()), adoption(a.By))
	case extensions.KeepCRD:
		p.patch(crdNamed(a.API.CRDName()), fields{"metadata": fields{"annotations": fields{"helm.sh/resource-policy": "keep"}}})
	case extensions.Migrate:
		p.migrate(a.API.CRDName())
	case extensions.CreateResource:
		p.createResource(a)
	case extensions.CreateAccount:
		p.create(&corev1.ServiceAccount{ObjectMeta: inNamespaceOf(a.For)})
	case extensions.AdoptAccount:
		p.patch(&corev1.ServiceAccount{ObjectMeta: inNamespaceOf(a.By)}, adoption(a.By))
	case extensions.DeleteDeployment:
		p.delete(&appsv1.Deployment{ObjectMeta: inNamespaceOf(a.Of)})
	default:
		p.t.Fatalf("no way to play %T", action)
	}
}

func (p *player) publish(a extensions.SetCatalog) {
	for _, r := range a.Releases {
		p.unpack(r)
		if r.Owns != nil {
			p.mention(*r.Owns)
		}
	}
	p.setCatalog(a, a.Releases.FBC())
}

func (p *player) setExtension(a extensions.SetExtension) {
	source := fields{"packageName": a.Package, "selector": fields{"matchLabels": fields{storyLabel: p.name}}}
	spec := fields{"namespace": a.Namespace, "source": fields{"sourceType": "Catalog", "catalog": source}}
	if a.Channel != "" {
		source["channels"] = []string{a.Channel}
	}
	if a.Version != "" {
		source["version"] = a.Version
	}
	if a.Catalog != "" {
		source["selector"] = fields{"matchLabels": fields{nameLabel: a.Catalog}}
	}
	if a.SelfCertified {
		source["upgradeConstraintPolicy"] = "SelfCertified"
	}
	if a.NoPreflight {
		spec["install"] = fields{"preflight": fields{"crdUpgradeSafety": fields{"enforcement": "None"}}}
	}
	extension := p.object(extensionKind, a.Name)
	extension.SetLabels(map[string]string{storyLabel: p.name})
	p.set(extension, spec)
}

func adoption(by extensions.SetExtension) fields {
	return fields{"metadata": fields{
		"labels":      fields{"app.kubernetes.io/managed-by": "Helm"},
		"annotations": fields{"meta.helm.sh/release-name": by.Name, "meta.helm.sh/release-namespace": by.Namespace},
	}}
}

func (p *player) migrate(name string) {
	crd := p.crd(name)
	if crd == nil {
		return
	}
	for _, resource := range p.resourcesOf(crd) {
		check(p.t, p.kube.Update(p.ctx, &resource))
	}
	crd.Status.StoredVersions = []string{storageVersion(crd)}
	check(p.t, p.kube.Status().Update(p.ctx, crd))
}

func (p *player) createResource(a extensions.CreateResource) {
	if p.crd(a.API.CRDName()) == nil {
		return
	}
	spec := fields{story.SizeField: story.FieldValue}
	if a.API.Version == "v2" {
		spec[story.AddedField] = story.FieldValue
	}
	resource := &unstructured.Unstructured{Object: fields{"apiVersion": a.API.Group + "/" + a.API.Version, "kind": a.API.Kind, "spec": spec}}
	resource.SetName("ours")
	resource.SetNamespace(a.Namespace)
	p.whenDiscovered(func() error { return p.kube.Create(p.ctx, resource) })
}

// inNamespaceOf names the ServiceAccount and the Deployment of an extension's bundles.
func inNamespaceOf(e extensions.SetExtension) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Package}
}

func crdNamed(name string) *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func (p *player) object(kind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: fields{"apiVersion": "olm.operatorframework.io/v1", "kind": kind}}
	object.SetName(name)
	return object
}

// list returns the story's catalogs or extensions, by name.
func (p *player) list(kind string) []unstructured.Unstructured {
	list := &unstructured.UnstructuredList{Object: p.object(kind+"List", "").Object}
	check(p.t, p.kube.List(p.ctx, list, client.MatchingLabels{storyLabel: p.name}))
	return list.Items
}

// set creates an object with a spec, or replaces the spec.
func (p *player) set(object *unstructured.Unstructured, spec fields) {
	replace := p.encode([]fields{{"op": "replace", "path": "/spec", "value": spec}})
	err := p.kube.Patch(p.ctx, object, client.RawPatch(types.JSONPatchType, replace))
	if apierrors.IsNotFound(err) {
		object.Object["spec"] = spec
		err = p.kube.Create(p.ctx, object)
	}
	check(p.t, err)
}

func (p *player) create(object client.Object) {
	check(p.t, client.IgnoreAlreadyExists(p.kube.Create(p.ctx, object)))
}

func (p *player) patch(object client.Object, patch fields) {
	check(p.t, client.IgnoreNotFound(p.kube.Patch(p.ctx, object, client.RawPatch(types.MergePatchType, p.encode(patch)))))
}

func (p *player) delete(object client.Object) {
	check(p.t, client.IgnoreNotFound(p.kube.Delete(p.ctx, object)))
}
