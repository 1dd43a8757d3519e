package load

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

const architectureLabel = "operatorframework.io/arch."

func (o *object) readCSVMetadata(value document.Value) {
	if value.IsNull() {
		o.faultf(value, "the olm.csv.metadata of %s has no value", o.name)
		return
	}
	metadata, err := o.decodeMetadata(value)
	// An embedded CSV is what gets installed, so it wins over the metadata.
	if o.check(err) && o.bundle.CSV == nil {
		o.bundle.CSV = csvFacts(metadata, positionOf(value))
	}
}

// decodeMetadata passes over the descriptions and annotations, which are large and which we never
// use, wherever they are sure to be valid.
func (o *object) decodeMetadata(value document.Value) (property.CSVMetadata, error) {
	const annotations, definitions = "annotations", "crdDescriptions"
	metadata, err := document.Decode[property.CSVMetadata](value.Without(func(field document.Value) bool {
		return field.Key == "description" && field.IsText() || field.Key == definitions || field.Key == annotations
	}))
	for _, field := range value.Fields() {
		switch {
		case err != nil:
		case field.Key == annotations:
			metadata.Annotations, err = document.Decode[map[string]string](field.Without(func(a document.Value) bool {
				return a.IsText() && a.Key != v1alpha1.SkipRangeAnnotationKey
			}))
		case field.Key == definitions:
			err = o.validated.checkDefinitions(field)
		}
	}
	if err != nil {
		return document.Decode[property.CSVMetadata](value) // This tells the line.
	}
	return metadata, nil
}

func csvFacts(m property.CSVMetadata, at catalog.Position) *catalog.CSV {
	csv := &catalog.CSV{
		MinKubeVersion: m.MinKubeVersion,
		OwnsAPIService: len(m.APIServiceDefinitions.Owned) > 0,
		SkipRange:      m.Annotations[v1alpha1.SkipRangeAnnotationKey],
		Position:       at,
	}
	for _, api := range m.NativeAPIs {
		csv.NativeAPIs = append(csv.NativeAPIs, catalog.API(api))
	}
	if len(m.InstallModes) > 0 {
		csv.InstallModes = []string{}
	}
	for _, mode := range m.InstallModes {
		if mode.Supported {
			csv.InstallModes = append(csv.InstallModes, string(mode.Type))
		}
	}
	for label, value := range m.Labels {
		if name, ok := strings.CutPrefix(label, architectureLabel); ok && value == "supported" {
			csv.Architectures = append(csv.Architectures, name)
		}
	}
	slices.Sort(csv.Architectures)
	if csv.Architectures == nil {
		csv.Architectures = []string{"amd64"}
	}
	return csv
}

// readManifest reads an olm.bundle.object: one manifest, in base64.
func (o *object) readManifest(value document.Value) {
	embedded, err := document.Decode[property.BundleObject](value)
	if !o.check(err) {
		return
	}
	first := true
	err = document.Each("manifest", embedded.Data, func(doc document.Value) error {
		if first { // operator-registry reads one document.
			m := manifestOf(doc)
			m.Position, m.Embedded = positionOf(value), true
			o.addManifest(o.options.keep(m, doc.JSON), doc, value)
		}
		first = false
		return nil
	})
	if inner, ok := errors.AsType[*document.Error](err); ok && inner.Limit {
		message := fmt.Sprintf("an olm.bundle.object of %s: %s", o.name, inner.Message)
		o.check(&document.Error{File: value.File, Line: value.Line, Message: message, Limit: true})
	} else if err != nil {
		o.faultf(value, "an olm.bundle.object of %s does not parse: %v", o.name, err)
	}
}

// textOf is for fields in which operator-registry takes any YAML.
func textOf(v document.Value) string {
	text, _ := document.Decode[document.Text](v)
	return string(text)
}

func manifestOf(doc document.Value) catalog.Manifest {
	return catalog.Manifest{
		API:      catalog.APIOf(textOf(doc.Field("apiVersion")), textOf(doc.Field("kind"))),
		Name:     textOf(doc.Field("metadata").Field("name")),
		Position: positionOf(doc),
	}
}

// addManifest adds a manifest to the bundle. If it is the CSV, its facts are placed at the given value.
func (o *object) addManifest(m catalog.Manifest, doc, at document.Value) {
	o.bundle.Manifests = append(o.bundle.Manifests, m)
	if m.API.Kind == v1alpha1.ClusterServiceVersionKind {
		o.readCSV(doc, at)
	}
}

// csvManifest is the part of a ClusterServiceVersion that olm.csv.metadata would carry for us.
type csvManifest struct {
	Metadata struct {
		Labels      map[string]string `json:"labels"`
		Annotations struct {
			SkipRange string `json:"olm.skipRange"`
		} `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		MinKubeVersion document.Text                  `json:"minKubeVersion"`
		NativeAPIs     []metav1.GroupVersionKind      `json:"nativeAPIs"`
		InstallModes   []v1alpha1.InstallMode         `json:"installModes"`
		APIServices    v1alpha1.APIServiceDefinitions `json:"apiservicedefinitions"`
		Webhooks       []struct {
			Type string `json:"type"`
		} `json:"webhookdefinitions"`
	} `json:"spec"`
}

func (o *object) readCSV(doc, at document.Value) {
	csv, err := document.Decode[csvManifest](doc)
	if err != nil {
		o.warnf(at, "the CSV of %s cannot be read, so its needs are not checked: %v", o.name, err)
		return
	}
	o.bundle.CSV = csvFacts(property.CSVMetadata{
		Annotations:           map[string]string{v1alpha1.SkipRangeAnnotationKey: csv.Metadata.Annotations.SkipRange},
		Labels:                csv.Metadata.Labels,
		MinKubeVersion:        string(csv.Spec.MinKubeVersion),
		NativeAPIs:            csv.Spec.NativeAPIs,
		InstallModes:          csv.Spec.InstallModes,
		APIServiceDefinitions: csv.Spec.APIServices,
	}, positionOf(at))
	spec := doc.Field("spec")
	o.bundle.CSV.Replaces = textOf(spec.Field("replaces"))
	o.bundle.CSV.Skips, _ = document.Decode[[]string](spec.Field("skips")) // OLM reads only the entry's.
	o.bundle.CSV.Webhooks = make([]string, len(csv.Spec.Webhooks))
	for i, webhook := range csv.Spec.Webhooks {
		o.bundle.CSV.Webhooks[i] = webhook.Type
	}
}
