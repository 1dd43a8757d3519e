package extensions

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/scenarios/story"
	"github.com/olmsim/olmsim/scenarios/story/extensions"
)

// nameLabel is what catalogd puts on each ClusterCatalog.
const nameLabel = "olm.operatorframework.io/metadata.name"

// unpack writes a release's bundle where the reconciler looks for its image.
func (p *player) unpack(r story.Release) {
	annotations := "annotations:\n  operators.operatorframework.io.bundle.package.v1: " + r.Package
	p.write(p.t, path.Join(r.BundleImage, "metadata/annotations.yaml"), []byte(annotations))
	for i, manifest := range r.Manifests() {
		p.write(p.t, fmt.Sprintf("%s/manifests/%d.json", r.BundleImage, i), p.encode(manifest))
	}
}

// setCatalog writes a ClusterCatalog. Without content, it is one whose image cannot be pulled.
func (p *player) setCatalog(a extensions.SetCatalog, content []byte) {
	p.digests[a.Name] = ""
	if len(content) > 0 {
		p.storeContent(a.Name, content)
	}
	availability := "Available"
	if a.Unavailable {
		availability = "Unavailable"
	}
	catalog := p.object(catalogKind, a.Name)
	catalog.SetLabels(map[string]string{storyLabel: p.name, nameLabel: a.Name})
	p.set(catalog, fields{
		"source":   fields{"type": "Image", "image": fields{"ref": "example.invalid/" + a.Name + ":latest"}},
		"priority": a.Priority, "availabilityMode": availability,
	})
}

func (p *player) storeContent(catalog string, content []byte) {
	p.digests[catalog] = fmt.Sprintf("%x", sha256.Sum256(content))
	p.write(p.t, p.contentOf(catalog), content)
}

// contentOf returns the name of the file that a catalog serves.
func (p *player) contentOf(catalog string) string { return p.digests[catalog] + "/api/v1/all" }

// serveCatalogs gives each ClusterCatalog whose spec or content is new the status that catalogd would.
func (p *player) serveCatalogs() {
	for _, catalog := range p.list(catalogKind) {
		name := catalog.GetName()
		state := fmt.Sprint(catalog.GetUID(), catalog.GetGeneration(), p.digests[name])
		if p.served[name] == state {
			continue
		}
		p.served[name] = state
		replace := []fields{{"op": "add", "path": "/status", "value": catalogStatus(&catalog, p.digests[name])}}
		check(p.t, p.kube.Status().Patch(p.ctx, &catalog, client.RawPatch("application/json-patch+json", p.encode(replace))))
		if failure := p.reconcile(p.t, "Catalog", name); failure != "" {
			p.t.Fatal(failure)
		}
	}
}

func catalogStatus(catalog *unstructured.Unstructured, digest string) fields {
	condition := func(kind string, status metav1.ConditionStatus, reason, message string) metav1.Condition {
		return metav1.Condition{
			Type: kind, Status: status, Reason: reason, Message: message,
			ObservedGeneration: catalog.GetGeneration(), LastTransitionTime: metav1.Now(),
		}
	}
	done := condition("Progressing", metav1.ConditionTrue, "Succeeded", "")
	switch availability, _, _ := unstructured.NestedString(catalog.Object, "spec", "availabilityMode"); {
	case availability == "Unavailable":
		return fields{"conditions": []metav1.Condition{done, condition("Serving", metav1.ConditionFalse, "UserSpecifiedUnavailable", "")}}
	case digest == "":
		return fields{"conditions": []metav1.Condition{condition("Progressing", metav1.ConditionTrue, "Retrying", "manifest unknown")}}
	}
	return fields{
		"conditions":     []metav1.Condition{done, condition("Serving", metav1.ConditionTrue, "Available", "")},
		"resolvedSource": fields{"type": "Image", "image": fields{"ref": "example.invalid/" + catalog.GetName() + "@sha256:" + digest}},
		"urls":           fields{"base": "http://127.0.0.1/" + digest},
	}
}

func (p *player) encode(value any) []byte {
	data, err := json.Marshal(value)
	check(p.t, err)
	return data
}
