package fit

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/manifest/crd"
	"github.com/olmsim/olmsim/internal/manifest/workload"
)

// Manifests is what a bundle's manifests hold.
type Manifests struct {
	// CRDs has one readable CRD for each name: of several copies, the last.
	CRDs []*CRD
	// CRDCopies has every CRD manifest, repeated and unreadable ones included.
	CRDCopies []*CRD
	// Workloads has the CSV's Deployments, and every other object with a pod template.
	Workloads []Workload
	// RequiredCRDs and Webhooks come from the CSV.
	RequiredCRDs []RequiredCRD
	Webhooks     []Webhook
}

// CRD is one CustomResourceDefinition of a bundle.
type CRD struct {
	Name     string
	Position catalog.Position
	// Err says why the manifest cannot be read. If it is set, the fields below are empty.
	Err error

	Group, Kind, Plural string
	// Scope is Namespaced or Cluster.
	Scope string
	// Versions has every version, and Served those that are served.
	Versions, Served []string
	// Storage is the version in which objects are stored, or empty if none is marked.
	Storage string
	// Definition is shared by all the bundles whose manifest has the same text.
	Definition *crd.CRD
}

// Workload is an object with a pod template, and where it is written.
type Workload struct {
	*workload.Workload
	Position catalog.Position
}

// RequiredCRD is an item of a CSV's spec.customresourcedefinitions.required.
type RequiredCRD struct{ Name, Version, Kind string }

// Webhook is an item of a CSV's spec.webhookdefinitions.
type Webhook struct {
	// Type is ValidatingAdmissionWebhook, MutatingAdmissionWebhook or ConversionWebhook.
	Type       string
	Deployment string
}

// CRD returns the readable CRD with the given name, or nil.
func (m *Manifests) CRD(name string) *CRD {
	for _, c := range slices.Backward(m.CRDCopies) {
		if c.Name == name && c.Err == nil {
			return c
		}
	}
	return nil
}

func (l *Library) read(b *catalog.Bundle) *Manifests {
	all := &Manifests{}
	for _, m := range b.Manifests {
		switch m.API.Kind {
		case "CustomResourceDefinition":
			all.CRDCopies = append(all.CRDCopies, l.readCRD(m))
		case "ClusterServiceVersion":
			all.readCSV(document.Of(m.Position.File, m.Position.Line, m.JSON()).Field("spec"))
		default:
			if w := workload.Parse(m.API.GroupVersion(), m.API.Kind, m.Name, m.JSON()); w != nil {
				all.Workloads = append(all.Workloads, Workload{w, m.Position})
			}
		}
	}
	for _, c := range all.CRDCopies {
		if all.CRD(c.Name) == c {
			all.CRDs = append(all.CRDs, c)
		}
	}
	return all
}

type parsedCRD struct {
	definition *crd.CRD
	err        error
}

func (l *Library) readCRD(m catalog.Manifest) *CRD {
	parsed := l.definitions.get(string(m.JSON()), func() parsedCRD {
		definition, err := crd.Parse(m.API.Version, m.JSON())
		return parsedCRD{definition, err}
	})
	c := &CRD{Name: m.Name, Position: m.Position, Err: parsed.err, Definition: parsed.definition}
	if c.Err != nil {
		return c
	}
	spec := &c.Definition.Spec
	c.Group = spec.Group
	c.Kind = spec.Names.Kind
	c.Plural = spec.Names.Plural
	c.Scope = string(spec.Scope)
	for _, v := range spec.Versions {
		c.Versions = append(c.Versions, v.Name)
		if v.Served {
			c.Served = append(c.Served, v.Name)
		}
		if v.Storage && c.Storage == "" {
			c.Storage = v.Name
		}
	}
	return c
}

func (m *Manifests) readCSV(spec document.Value) {
	for _, r := range items(spec.Field("customresourcedefinitions").Field("required")) {
		m.RequiredCRDs = append(m.RequiredCRDs, RequiredCRD{text(r, "name"), text(r, "version"), text(r, "kind")})
	}

	// OLM mounts certificates into each Deployment that serves a webhook or an APIService.
	getsCertificates := map[string]bool{}
	for _, w := range items(spec.Field("webhookdefinitions")) {
		webhook := Webhook{Type: text(w, "type"), Deployment: text(w, "deploymentName")}
		m.Webhooks = append(m.Webhooks, webhook)
		getsCertificates[webhook.Deployment] = true
	}
	for _, service := range items(spec.Field("apiservicedefinitions").Field("owned")) {
		getsCertificates[text(service, "deploymentName")] = true
	}

	for _, d := range items(spec.Field("install").Field("spec").Field("deployments")) {
		deploymentSpec := cmp.Or(string(d.Field("spec").JSON()), "{}")
		w := workload.Parse("apps/v1", "Deployment", text(d, "name"), []byte(`{"spec":`+deploymentSpec+`}`))
		if getsCertificates[w.Name] {
			w.Injected = []string{"apiservice-cert", "webhook-cert"}
		}
		m.Workloads = append(m.Workloads, Workload{w, catalog.Position{File: d.File, Line: d.Line}})
	}
}

// items returns nothing for a value that is not a list.
func items(list document.Value) []document.Value {
	all, _ := list.Items()
	return all
}

// text returns "" for a field that is not a string.
func text(object document.Value, field string) string {
	s, _ := document.Decode[string](object.Field(field))
	return s
}
