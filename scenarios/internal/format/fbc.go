package format

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
)

// A placed object is written on the line of the scenario that it comes from.
type placed struct {
	line int
	text []byte
}

// FBC returns the channels as a file-based catalog in JSON, with each object on the line of the
// scenario that it comes from.
func (c Channels) FBC() []byte {
	var objects []placed
	for _, channels := range group.By(c, func(c Channel) string { return c.Package }) {
		objects = append(objects, Channels(channels).objects()...)
	}
	slices.SortStableFunc(objects, func(a, b placed) int { return a.line - b.line })
	var out bytes.Buffer
	line := 1
	for _, o := range objects {
		out.WriteString(strings.Repeat("\n", max(o.line-line, 0)))
		out.Write(o.text)
		line = max(line, o.line)
	}
	return out.Bytes()
}

// objects is for the channels of one package.
func (c Channels) objects() []placed {
	pkg := c[0].Package
	objects := []placed{{c[0].Line, encode(declcfg.Package{Schema: declcfg.SchemaPackage, Name: pkg, DefaultChannel: c[0].Name})}}
	var names []string
	bundles := map[string]Entry{}
	for _, channel := range c {
		for _, e := range channel.Entries {
			name := channel.BundleName(e)
			e.Version = strings.TrimPrefix(e.Version, "v")
			if known, ok := bundles[name]; !ok || known.text() == noFacts && e.text() != noFacts {
				bundles[name], names = e, append(names, name)
			}
		}
	}
	named := c.namer()
	for _, channel := range c {
		object := declcfg.Channel{Schema: declcfg.SchemaChannel, Package: pkg, Name: channel.Name, Entries: channel.channelEntries(nil, named)}
		objects = append(objects, placed{channel.Line, encode(object)})
	}
	deprecations := declcfg.Deprecation{Schema: declcfg.SchemaDeprecation, Package: pkg}
	for _, name := range group.Distinct(names) {
		e := bundles[name]
		bundle := declcfg.Bundle{Schema: declcfg.SchemaBundle, Name: name, Package: pkg, Image: "example.com/bundle", Properties: e.properties(pkg, name)}
		objects = append(objects, placed{e.Line, encode(bundle)})
		if e.Deprecation != "" {
			reference := declcfg.PackageScopedReference{Schema: declcfg.SchemaBundle, Name: name}
			deprecations.Entries = append(deprecations.Entries, declcfg.DeprecationEntry{Reference: reference, Message: e.Deprecation})
		}
	}
	if len(deprecations.Entries) > 0 {
		objects = append(objects, placed{c[0].Line, encode(deprecations)})
	}
	return objects
}

func isVersion(text string) bool {
	_, err := semver.Parse(text)
	return err == nil
}

// implied returns what an entry replaces unless it says otherwise.
func implied(above []declcfg.ChannelEntry, skips []string) string {
	for _, e := range slices.Backward(above) {
		if !slices.Contains(skips, e.Name) {
			return e.Name
		}
	}
	return ""
}

// requirement reads an element of Facts.Requires.
func requirement(text string) (property.Property, error) {
	if pkg, versions, ok := strings.Cut(text, " "); ok {
		_, err := catalog.ParseRange(versions)
		return property.MustBuildPackageRequired(pkg, versions), err
	}
	api, err := catalog.ParseAPI(text)
	if err != nil {
		return property.Property{}, fmt.Errorf(`%q is neither a package with a range, such as "db >=1.0.0", nor an API written GROUP/VERSION/KIND`, text)
	}
	return property.MustBuildGVKRequired(api.Group, api.Version, api.Kind), nil
}

func (e Entry) properties(pkg, name string) []property.Property {
	all := []property.Property{{Type: property.TypePackage, Value: encode(property.Package{PackageName: pkg, Version: e.Version, Release: e.Release})}}
	for _, api := range e.Provides {
		all = append(all, property.MustBuildGVK(api.Group, api.Version, api.Kind))
	}
	for _, text := range e.Requires {
		required, _ := requirement(text) // Parse has checked it.
		all = append(all, required)
	}
	if e.MaxOpenShiftVersion != "" {
		all = append(all, property.Property{Type: "olm.maxOpenShiftVersion", Value: encode(e.MaxOpenShiftVersion)})
	}
	for _, p := range e.Properties {
		all = append(all, property.Property(p))
	}
	if e.Install != nil && e.InstallModes == nil {
		e.InstallModes = installModes // OLM refuses a whole CSV that names none.
	}
	metadata := e.metadata()
	all = append(all, property.Property{Type: property.TypeCSVMetadata, Value: encode(metadata)})
	embed := func(manifest []byte) {
		value := fmt.Appendf(nil, `{"data":%q}`, base64.StdEncoding.EncodeToString(manifest))
		all = append(all, property.Property{Type: property.TypeBundleObject, Value: value})
	}
	if e.Install != nil {
		embed(fmt.Appendf(nil, `{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","metadata":{"name":%s,"labels":%s},`+
			`"spec":{"version":%s,"minKubeVersion":%s,"nativeAPIs":%s,"installModes":%s,"apiservicedefinitions":%s,"install":{"strategy":"deployment","spec":%s}}}`,
			encode(name), encode(metadata.Labels), encode(e.Version), encode(e.MinKubeVersion), encode(metadata.NativeAPIs),
			encode(metadata.InstallModes), encode(metadata.APIServiceDefinitions), e.Install))
	}
	for _, manifest := range e.Manifests {
		embed(manifest)
	}
	return all
}

func (f Facts) metadata() property.CSVMetadata {
	m := property.CSVMetadata{MinKubeVersion: f.MinKubeVersion, Labels: map[string]string{}}
	m.NativeAPIs = group.Map(f.NativeAPIs, func(api catalog.API) metav1.GroupVersionKind { return metav1.GroupVersionKind(api) })
	for _, mode := range installModes {
		if f.InstallModes != nil {
			supported := slices.Contains(f.InstallModes, mode)
			m.InstallModes = append(m.InstallModes, v1alpha1.InstallMode{Type: v1alpha1.InstallModeType(mode), Supported: supported})
		}
	}
	for _, name := range f.Architectures {
		m.Labels["operatorframework.io/arch."+name] = "supported"
	}
	if f.OwnsAPIService {
		m.APIServiceDefinitions.Owned = make([]v1alpha1.APIServiceDescription, 1)
	}
	return m
}

var installModes = []string{"OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"}
