package extensions

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/scenarios/story"
	"github.com/olmsim/olmsim/scenarios/story/extensions"
)

// maxPasses is far more than the releases that a story has to walk through.
const maxPasses = 20

// settle reconciles the story's extensions until that changes neither their status nor a CRD.
func (p *player) settle() {
	before := p.fingerprint()
	for range maxPasses {
		p.pass()
		after := p.fingerprint()
		if after == before {
			return
		}
		before = after
	}
	p.t.Fatalf("OLM v1 does not come to rest: %s", before)
}

func (p *player) pass() {
	p.serveCatalogs()
	for _, extension := range p.list(extensionKind) {
		name := extension.GetName()
		if failure := p.reconcile(p.t, "Extension", name); failure != p.failures[name] {
			p.failures[name] = failure
			p.t.Logf("%s: %s", name, cmp.Or(failure, "in order"))
		}
	}
}

// fingerprint sorts the words of a message, because the preflight reports in any order.
func (p *player) fingerprint() string {
	var text strings.Builder
	for _, extension := range p.list(extensionKind) {
		status := p.statusOf(extension)
		fmt.Fprintln(&text, status.Install, slices.Sorted(strings.FieldsSeq(status.retrying())))
	}
	for _, crd := range p.crds() {
		fmt.Fprintln(&text, crd.UID, crd.Generation)
	}
	return text.String()
}

func (p *player) outcome() extensions.Outcome {
	var o extensions.Outcome
	for _, extension := range p.list(extensionKind) {
		status := p.statusOf(extension)
		o.Extensions = append(o.Extensions, extensions.Extension{
			Name: extension.GetName(), Installed: status.Install.Bundle.Version, Retrying: causeOf(status.retrying()),
		})
	}
	for _, crd := range p.crds() {
		state := extensions.CRD{Kind: crd.Spec.Names.Kind, Stored: crd.Status.StoredVersions, HasResource: len(p.resourcesOf(crd)) > 0}
		for _, version := range crd.Spec.Versions {
			state.Served = append(state.Served, version.Name)
		}
		o.CRDs = append(o.CRDs, state)
	}
	return o
}

type extensionStatus struct {
	Conditions []metav1.Condition `json:"conditions"`
	Install    struct {
		Bundle struct {
			Version string `json:"version"`
		} `json:"bundle"`
	} `json:"install"`
}

func (p *player) statusOf(extension unstructured.Unstructured) extensionStatus {
	var read struct {
		Status extensionStatus `json:"status"`
	}
	check(p.t, runtime.DefaultUnstructuredConverter.FromUnstructured(extension.Object, &read))
	return read.Status
}

// retrying returns the message of an extension that cannot get on, or "".
func (s extensionStatus) retrying() string {
	if c := meta.FindStatusCondition(s.Conditions, "Progressing"); c != nil && c.Reason != "Succeeded" {
		return c.Message
	}
	return ""
}

// wordings tells the causes apart, without olmsim's own reading of messages. The first match counts.
var wordings = []struct {
	cause   extensions.Cause
	pattern *regexp.Regexp
}{
	{extensions.NoBundle, regexp.MustCompile(`no bundles found`)},
	{extensions.Ambiguous, regexp.MustCompile(`in multiple catalogs`)},
	{extensions.CatalogNotServed, regexp.MustCompile(`is not being served`)},
	{extensions.Dependency, regexp.MustCompile(`has a dependency declared`)},
	{extensions.Unsupported, regexp.MustCompile(`unsupported (bundle|resource)|conversion webhooks are only`)},
	{extensions.APINotServed, regexp.MustCompile(`no matches for kind`)},
	{extensions.ObjectExists, regexp.MustCompile(`cannot be managed by`)},
	{extensions.Preflight, regexp.MustCompile(`validating upgrade for CRD`)},
	{extensions.NamespaceMissing, regexp.MustCompile(`namespaces "\S+" not found`)},
	{extensions.SelectorChanged, regexp.MustCompile(`^[^&]* is invalid: spec\.selector: [^&]*field is immutable$`)},
	{extensions.Refused, regexp.MustCompile(` is invalid: `)},
}

// causeOf returns the message itself if it is of no known class.
func causeOf(message string) extensions.Cause {
	for _, w := range wordings {
		if w.pattern.MatchString(message) {
			return w.cause
		}
	}
	return extensions.Cause(message)
}

func (p *player) mention(crd story.CRD) {
	if name := crd.API("").CRDName(); !slices.Contains(p.crdNames, name) {
		p.crdNames = append(p.crdNames, name)
	}
}

func (p *player) crds() []*apiextensionsv1.CustomResourceDefinition {
	var found []*apiextensionsv1.CustomResourceDefinition
	for _, name := range p.crdNames {
		if crd := p.crd(name); crd != nil {
			found = append(found, crd)
		}
	}
	return found
}

// crd returns a CRD once it is established, or nil once it is gone.
func (p *player) crd(name string) (crd *apiextensionsv1.CustomResourceDefinition) {
	p.await(func(ctx context.Context) (bool, error) {
		crd = crdNamed(name)
		if err := p.kube.Get(ctx, client.ObjectKeyFromObject(crd), crd); err != nil {
			crd = nil
			return true, client.IgnoreNotFound(err)
		}
		return crd.DeletionTimestamp == nil && apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established), nil
	})
	return crd
}

func storageVersion(crd *apiextensionsv1.CustomResourceDefinition) string {
	i := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage })
	return crd.Spec.Versions[i].Name
}

func (p *player) resourcesOf(crd *apiextensionsv1.CustomResourceDefinition) []unstructured.Unstructured {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(crd.Spec.Group + "/" + storageVersion(crd))
	list.SetKind(crd.Spec.Names.ListKind)
	p.whenDiscovered(func() error { return p.kube.List(p.ctx, list) })
	return list.Items
}

// whenDiscovered makes a request for custom resources once the API server has caught up with their CRD.
func (p *player) whenDiscovered(request func() error) {
	p.await(func(context.Context) (bool, error) {
		err := request()
		if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
			return false, nil
		}
		return true, err
	})
}

func (p *player) await(done wait.ConditionWithContextFunc) {
	p.t.Helper()
	check(p.t, wait.PollUntilContextTimeout(p.ctx, 250*time.Millisecond, patience, true, done))
}
