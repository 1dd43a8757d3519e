package collect

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

var packageManifestAPI = catalog.APIOf("packages."+v0Group+"/v1", "PackageManifest")

// A packageManifest is the status of one: what OLM's package server says of a package in one catalog.
type packageManifest struct {
	Package         string           `json:"packageName"`
	Source          string           `json:"catalogSource"`
	SourceNamespace string           `json:"catalogSourceNamespace"`
	DefaultChannel  document.Text    `json:"defaultChannel"`
	Channels        []packageChannel `json:"channels"`
}

type packageChannel struct {
	Name     document.Text `json:"name"`
	Head     string        `json:"currentCSV"`
	HeadSpec csvSpec       `json:"currentCSVDesc"`
	// Entries is empty on an old package server.
	Entries []reference `json:"entries"`
}

// A packageKey tells apart the PackageManifests of several catalogs, which have the same name.
type packageKey struct {
	source key
	pkg    string
}

func (s *Snapshot) readPackageManifest(v document.Value) (recognised bool, err error) {
	m, err := document.Decode[packageManifest](v.Field("status"))
	if s.packages == nil {
		s.packages = map[packageKey]packageManifest{}
	}
	s.packages[packageKey{key{m.SourceNamespace, m.Source}, m.Package}] = m
	return err == nil, err
}

// offerTo returns what a Subscription's channel holds, or nil if that is not known.
func (s *Snapshot) offerTo(sub subscription) *cluster.Offer {
	m := s.packages[packageKey{sub.source(), sub.Spec.Package}]
	own := slices.IndexFunc(m.Channels, func(c packageChannel) bool { return c.Name == cmp.Or(sub.Spec.Channel, m.DefaultChannel) })
	if own < 0 || len(m.Channels[own].Entries) == 0 {
		return nil
	}
	offer := &cluster.Offer{}
	for i, channel := range m.Channels {
		for _, entry := range channel.Entries {
			if i == own || sub.Spec.Channel == "" {
				offer.Bundles = append(offer.Bundles, entry.Name)
			}
		}
	}
	offer.Bundles = sortedSet(offer.Bundles)
	head := csv{Object: Object{Metadata: metadata{Name: m.Channels[own].Head}}, Spec: m.Channels[own].HeadSpec}
	entry, _ := s.installedEntry(head) // It has no annotation that could fail to parse.
	offer.Head = cluster.Head{
		Bundle: entry.Bundle, Version: entry.Version, Provides: entry.Provides, Properties: entry.Properties,
		MinKubeVersion: entry.MinKubeVersion, NativeAPIs: entry.NativeAPIs, InstallModes: entry.InstallModes,
	}
	return offer
}

// listPackages reads the PackageManifests of the Subscriptions that are not at rest. The package
// server is often down on a cluster in trouble. A remedy then says that it does not know the channel.
func (s *Snapshot) listPackages(ctx context.Context, srv *server) error {
	for _, sub := range s.subscriptions.sorted() {
		if s.statusEntry(sub) == nil || !slices.Contains(s.apis, packageManifestAPI) {
			continue
		}
		params := url.Values{
			"fieldSelector": {fields.OneTermEqualSelector("metadata.name", sub.Spec.Package).String()},
			"labelSelector": {labels.Set{"catalog": sub.Spec.Source, "catalog-namespace": sub.Spec.SourceNamespace}.String()},
		}
		list := path.Join(apiPath(packageManifestAPI.GroupVersion()), "namespaces", sub.Metadata.Namespace, "packagemanifests")
		if err := s.readPages(ctx, srv, list, params, packageManifestAPI); err != nil {
			s.gapf("could not read the PackageManifest of %s in namespace %s", sub.Spec.Package, sub.Metadata.Namespace)
		}
	}
	return ctx.Err()
}
