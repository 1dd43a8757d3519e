package olmtest

import (
	"cmp"
	"context"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/scenarios/story"
)

func (p *Player) createCRD(crd *apiextensionsv1.CustomResourceDefinition) {
	check(p.t, client.IgnoreAlreadyExists(p.Client.Create(p.t.Context(), crd)))
	Await(p.t, crd.Name+" is established", func() bool {
		check(p.t, p.Client.Get(p.t.Context(), client.ObjectKeyFromObject(crd), crd))
		return apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established)
	})
}

// crdOf returns the CRD of an API as the cluster has it. It has no versions if there is none.
func (p *Player) crdOf(api story.API) *apiextensionsv1.CustomResourceDefinition {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	check(p.t, client.IgnoreNotFound(p.Client.Get(p.t.Context(), key{Name: api.CRDName()}, crd)))
	return crd
}

func (p *Player) resourcesOf(api story.API, namespace string) dynamic.ResourceInterface {
	resource := schema.GroupVersionResource{Group: api.Group, Version: api.Version, Resource: api.Plural()}
	return dynamic.NewForConfigOrDie(p.config).Resource(resource).Namespace(namespace)
}

func (p *Player) createResource(a story.CreateResource) {
	crd := p.crdOf(a.API)
	if !apihelpers.HasServedCRDVersion(crd, a.API.Version) {
		return
	}
	a.Name = cmp.Or(a.Name, "example")
	// The API server prunes the fields that the version lacks.
	value := int64(story.FieldValue)
	spec := map[string]any{story.SizeField: value, story.CountField: value, story.AddedField: value}
	object := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	object.SetGroupVersionKind(schema.GroupVersionKind(a.API))
	object.SetName(a.Name)
	_, err := p.resourcesOf(a.API, a.Where()).Create(p.t.Context(), object, metav1.CreateOptions{})
	check(p.t, err)
	p.resources = append(p.resources, a)
	// The API server's cache would go on calling a webhook that is gone.
	p.t.Cleanup(func() {
		unconverted := client.RawPatch(client.Merge.Type(), []byte(`{"spec":{"conversion":null}}`))
		check(p.t, client.IgnoreNotFound(p.Client.Patch(context.Background(), crd, unconverted)))
	})
}
