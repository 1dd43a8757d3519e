// Package fbctest writes file-based catalogs for tests from a few lines of shorthand:
//
//	app/stable: 1.0.0 2.0.0 +2.0.1   each replaces the one before, except after a "+"
//	app 2.0.0 2.0.1: kube 1.29.0; needs db >=3.0.0
//	app/stable 2.0.1: skips 2.0.0; replaces 1.0.0; range <2.0.0
//	app: deprecate 1.0.0             a version, a channel, or "package"
//
// A package's first channel is its default, and app's version 1.0.0 is named app.v1.0.0.
// An API is GROUP/VERSION/KIND, or a bare kind in example.com/v1.
package fbctest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type builder struct {
	packages     []*declcfg.Package
	channels     []*declcfg.Channel
	bundles      []*bundle
	deprecations []*declcfg.Deprecation
	byName       map[string]*bundle
}

type bundle struct {
	declcfg.Bundle
	csv property.CSVMetadata
}

// JSON returns the catalog that spec describes, one object a line. It panics on a mistake in spec.
func JSON(spec string) string {
	b := builder{byName: map[string]*bundle{}}
	for line := range strings.Lines(spec) {
		subject, facts, ok := strings.Cut(line, ":")
		if !ok {
			continue
		}
		words := strings.Fields(subject)
		pkg, channel, _ := strings.Cut(words[0], "/")
		if channel != "" && len(words) == 1 {
			b.addChannel(pkg, channel, strings.Fields(facts))
			continue
		}
		for fact := range strings.SplitSeq(facts, ";") {
			verb, rest, _ := strings.Cut(strings.TrimSpace(fact), " ")
			if verb == "deprecate" {
				b.deprecate(pkg, rest)
			}
			for _, version := range words[1:] {
				if channel != "" {
					b.addEdge(pkg, channel, version, verb, rest)
				} else {
					b.byName[name(pkg, version)].add(verb, rest)
				}
			}
		}
	}
	for _, each := range b.bundles {
		each.addProperty(property.TypeCSVMetadata, encode(each.csv))
	}
	return encode(b.packages...) + encode(b.channels...) + encode(b.bundles...) + encode(b.deprecations...)
}

func encode[T any](values ...T) string {
	var out strings.Builder
	for _, v := range values {
		if err := json.NewEncoder(&out).Encode(v); err != nil {
			panic(err)
		}
	}
	return out.String()
}

var imageUnsafe = regexp.MustCompile(`[^a-z0-9-]`)

func name(pkg, version string) string { return pkg + ".v" + version }

func (b *builder) addChannel(pkg, channel string, versions []string) {
	if !slices.ContainsFunc(b.packages, func(p *declcfg.Package) bool { return p.Name == pkg }) {
		b.packages = append(b.packages, &declcfg.Package{Schema: declcfg.SchemaPackage, Name: pkg, DefaultChannel: channel})
	}
	c := &declcfg.Channel{Schema: declcfg.SchemaChannel, Package: pkg, Name: channel}
	b.channels = append(b.channels, c)
	previous := ""
	for _, word := range versions {
		version, loose := strings.CutPrefix(word, "+")
		entry := declcfg.ChannelEntry{Name: name(pkg, version)}
		if !loose {
			entry.Replaces, previous = previous, entry.Name
		}
		c.Entries = append(c.Entries, entry)
		if b.byName[entry.Name] == nil {
			added := &bundle{Bundle: declcfg.Bundle{Schema: declcfg.SchemaBundle, Name: entry.Name, Package: pkg, Image: "example.com/" + imageUnsafe.ReplaceAllString(pkg, "x") + ":build-" + imageUnsafe.ReplaceAllString(version, "-")}}
			added.Properties = append(added.Properties, property.MustBuildPackage(pkg, version))
			b.bundles, b.byName[entry.Name] = append(b.bundles, added), added
		}
	}
}

func (b *builder) addEdge(pkg, channel, version, verb, rest string) {
	c := b.channels[slices.IndexFunc(b.channels, func(c *declcfg.Channel) bool { return c.Package == pkg && c.Name == channel })]
	e := &c.Entries[slices.IndexFunc(c.Entries, func(e declcfg.ChannelEntry) bool { return e.Name == name(pkg, version) })]
	switch verb {
	case "replaces":
		e.Replaces = name(pkg, rest)
	case "skips":
		for skipped := range strings.FieldsSeq(rest) {
			e.Skips = append(e.Skips, name(pkg, skipped))
		}
	case "range":
		e.SkipRange = rest
	default:
		panic("unknown edge " + verb)
	}
}

func (b *builder) deprecate(pkg, what string) {
	ref := declcfg.PackageScopedReference{Schema: declcfg.SchemaChannel, Name: what}
	if what == "package" {
		ref = declcfg.PackageScopedReference{Schema: declcfg.SchemaPackage}
	} else if b.byName[name(pkg, what)] != nil {
		ref = declcfg.PackageScopedReference{Schema: declcfg.SchemaBundle, Name: name(pkg, what)}
	}
	if n := len(b.deprecations); n == 0 || b.deprecations[n-1].Package != pkg {
		b.deprecations = append(b.deprecations, &declcfg.Deprecation{Schema: declcfg.SchemaDeprecation, Package: pkg})
	}
	last := b.deprecations[len(b.deprecations)-1]
	last.Entries = append(last.Entries, declcfg.DeprecationEntry{Reference: ref, Message: "Support for " + what + " has ended.\n"})
}

func api(text string) metav1.GroupVersionKind {
	if parts := strings.Split(text, "/"); len(parts) == 3 {
		return metav1.GroupVersionKind{Group: parts[0], Version: parts[1], Kind: parts[2]}
	}
	return metav1.GroupVersionKind{Group: "example.com", Version: "v1", Kind: text}
}

func (b *bundle) addProperty(typ, value string) {
	b.Properties = append(b.Properties, property.Property{Type: typ, Value: json.RawMessage(value)})
}

func (b *bundle) embed(format string, args ...any) {
	b.addProperty(property.TypeBundleObject, fmt.Sprintf(`{"data":%q}`, base64.StdEncoding.EncodeToString(fmt.Appendf(nil, format, args...))))
}

func (b *bundle) add(verb, rest string) {
	first, others, _ := strings.Cut(rest, " ")
	switch verb {
	case "needs":
		b.Properties = append(b.Properties, property.MustBuildPackageRequired(first, others))
	case "owns":
		b.addProperty(property.TypeGVK, encode(api(rest)))
	case "uses":
		b.addProperty(property.TypeGVKRequired, encode(api(rest)))
	case "property":
		b.addProperty(first, others)
	case "manifest":
		gvk := api(rest)
		b.embed(`{"apiVersion":"%s/%s","kind":%q,"metadata":{"name":"x"}}`, gvk.Group, gvk.Version, gvk.Kind)
	case "crd": // SCOPE VERSION..., of which the last is stored.
		var versions []string
		for i, v := range strings.Fields(others) {
			versions = append(versions, fmt.Sprintf(`{"name":%q,"served":true,"storage":%t,"schema":{"openAPIV3Schema":{"type":"object"}}}`, v, i == strings.Count(others, " ")))
		}
		b.embed(`{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"},`+
			`"spec":{"group":"example.com","names":{"kind":"Widget","plural":"widgets"},"scope":%q,"versions":[%s]}}`, first, strings.Join(versions, ","))
	case "selector":
		b.embed(`{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","metadata":{"name":%q},`+
			`"spec":{"install":{"spec":{"deployments":[{"name":"manager","spec":{"selector":{"matchLabels":{"app":%q}}}}]}}}}`, b.Name, rest)
	case "webhooks": // TYPE..., or none. It embeds a CSV with the install modes given so far.
		var webhooks []string
		for kind := range strings.FieldsSeq(rest) {
			webhooks = append(webhooks, fmt.Sprintf(`{"type":%q}`, kind))
		}
		b.embed(`{"apiVersion":"operators.coreos.com/v1alpha1","kind":"ClusterServiceVersion","metadata":{"name":%q},`+
			`"spec":{"installModes":%s,"webhookdefinitions":[%s]}}`, b.Name, encode(b.csv.InstallModes), strings.Join(webhooks, ","))
	case "image":
		b.RelatedImages = append(b.RelatedImages, declcfg.RelatedImage{Image: rest})
	case "kube":
		b.csv.MinKubeVersion = rest
	case "native":
		b.csv.NativeAPIs = append(b.csv.NativeAPIs, api(rest))
	case "mode":
		b.csv.InstallModes = append(b.csv.InstallModes, v1alpha1.InstallMode{Type: v1alpha1.InstallModeType(rest), Supported: true})
	case "arch":
		b.csv.Labels = map[string]string{"operatorframework.io/arch." + rest: "supported"}
	case "csv-range":
		b.csv.Annotations = map[string]string{v1alpha1.SkipRangeAnnotationKey: rest}
	case "apiservice":
		b.csv.APIServiceDefinitions.Owned = []v1alpha1.APIServiceDescription{{Name: "x"}}
	default:
		panic("unknown fact " + verb)
	}
}
