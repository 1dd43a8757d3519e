package olmtest

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	packages "github.com/operator-framework/operator-lifecycle-manager/pkg/package-server/apis/operators"
	packagesv1 "github.com/operator-framework/operator-lifecycle-manager/pkg/package-server/apis/operators/v1"
	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/operator-framework/operator-registry/pkg/cache"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// packageManifestCRD stands in for OLM's package server. Unlike that, it holds only one package of
// a name in a namespace, and does not show the global namespace's packages in the others.
func packageManifestCRD() *apiextensionsv1.CustomResourceDefinition {
	anything := &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "packagemanifests." + packagesv1.Group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: packagesv1.Group,
			Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: packagesv1.PackageManifestKind, Plural: "packagemanifests"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: packagesv1.Version, Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: anything},
			}},
		},
	}
}

// packageLabels returns the labels that the package server puts on the packages of a CatalogSource.
func packageLabels(source key) client.MatchingLabels {
	return client.MatchingLabels{"catalog": source.Name, "catalog-namespace": source.Namespace}
}

func deletePackages(ctx context.Context, c client.Client, source key) error {
	return c.DeleteAllOf(ctx, &packagesv1.PackageManifest{}, client.InNamespace(source.Namespace), packageLabels(source))
}

// putPackages makes the PackageManifests of a CatalogSource those of a catalog.
func (c *Cluster) putPackages(t testing.TB, source key, store cache.Cache) {
	ctx := t.Context()
	check(t, deletePackages(ctx, c.Client, source))
	names, err := store.ListPackages(ctx)
	check(t, err)
	bundles, err := store.ListBundles(ctx)
	check(t, err)
	slices.SortFunc(bundles, func(a, b *api.Bundle) int { return semver.MustParse(b.Version).Compare(semver.MustParse(a.Version)) })
	for _, name := range names {
		pkg, err := store.GetPackage(ctx, name)
		check(t, err)
		status := packagesv1.PackageManifestStatus{
			CatalogSource: source.Name, CatalogSourceNamespace: source.Namespace,
			PackageName: name, DefaultChannel: pkg.DefaultChannelName,
		}
		for _, served := range pkg.Channels {
			channel := packagesv1.PackageChannel{Name: served.Name, CurrentCSV: served.CurrentCSVName, CurrentCSVDesc: describeHead(t, store, name, served.Name)}
			for _, b := range bundles {
				if b.PackageName == name && b.ChannelName == channel.Name {
					channel.Entries = append(channel.Entries, packagesv1.ChannelEntry{Name: b.CsvName, Version: b.Version})
				}
			}
			status.Channels = append(status.Channels, channel)
		}
		meta := metav1.ObjectMeta{Namespace: source.Namespace, Name: name, Labels: packageLabels(source)}
		check(t, c.Client.Create(ctx, &packagesv1.PackageManifest{ObjectMeta: meta, Status: status}))
	}
}

// describeHead describes the head of a channel with the package server's own code.
func describeHead(t testing.TB, store cache.Cache, pkg, channel string) (description packagesv1.CSVDescription) {
	head, err := store.GetBundleForChannel(t.Context(), pkg, channel)
	check(t, err)
	var csv v1alpha1.ClusterServiceVersion
	check(t, json.Unmarshal([]byte(head.CsvJson), &csv))
	internal := packages.CreateCSVDescription(&csv, head.CsvJson)
	check(t, packagesv1.Convert_operators_CSVDescription_To_v1_CSVDescription(&internal, &description, nil))
	return description
}
