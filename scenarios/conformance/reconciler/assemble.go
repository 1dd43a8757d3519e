package main

import (
	"context"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	helm "github.com/operator-framework/helm-operator-plugins/pkg/client"
	"go.podman.io/image/v5/docker/reference"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/finalizer"

	olmv1 "github.com/operator-framework/operator-controller/api/v1"
	"github.com/operator-framework/operator-controller/internal/operator-controller/action"
	"github.com/operator-framework/operator-controller/internal/operator-controller/applier"
	"github.com/operator-framework/operator-controller/internal/operator-controller/catalogmetadata/cache"
	catalogd "github.com/operator-framework/operator-controller/internal/operator-controller/catalogmetadata/client"
	"github.com/operator-framework/operator-controller/internal/operator-controller/resolve"
	"github.com/operator-framework/operator-controller/internal/operator-controller/rukpak/preflights/crdupgradesafety"
	"github.com/operator-framework/operator-controller/internal/operator-controller/rukpak/render/certproviders"
	"github.com/operator-framework/operator-controller/internal/operator-controller/rukpak/render/registryv1"
	"github.com/operator-framework/operator-controller/internal/operator-controller/scheme"
	"github.com/operator-framework/operator-controller/internal/shared/util/image"
	"github.com/operator-framework/operator-controller/olmsim-reconciler/controllers"
)

// releaseNamespace is where OLM v1 keeps Helm's releases.
const releaseNamespace = "olmv1-system"

// assemble sets the reconcilers up as operator-controller does with its default feature gates.
func assemble(config *rest.Config, dir string) (*Reconcile, error) {
	kube, err := client.New(config, client.Options{Scheme: scheme.Scheme})
	if err != nil {
		return nil, err
	}
	releases, err := releaseClients(config, kube)
	if err != nil {
		return nil, err
	}
	crds, err := apiextensions.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	cacheDir, err := os.MkdirTemp(dir, "cache")
	if err != nil {
		return nil, err
	}
	catalogCache := cache.NewFilesystemCache(cacheDir)
	catalogs := catalogd.New(catalogCache, files(dir).httpClient)
	steps := controllers.ReconcileSteps{
		// OLM v1's finalizers only empty the caches of images and of watches, and there are none here.
		controllers.HandleFinalizers(finalizer.NewFinalizers()),
		controllers.ValidateClusterExtension(controllers.ServiceAccountDeprecationWarning()),
		controllers.RetrieveRevisionStates(&controllers.HelmRevisionStatesGetter{ActionClientGetter: releases}),
		controllers.ResolveBundle(resolver(kube, catalogs), kube),
		controllers.UnpackBundle(files(dir), nil),
		controllers.ApplyBundle(helmApplier(releases, crds.CustomResourceDefinitions())),
	}
	return &Reconcile{
		catalogs:   &controllers.ClusterCatalogReconciler{Client: kube, CatalogCache: catalogCache, CatalogCachePopulator: catalogs},
		extensions: &controllers.ClusterExtensionReconciler{Client: withKinds{kube}, ReconcileSteps: steps},
	}, nil
}

func resolver(kube client.Client, catalogs *catalogd.Client) resolve.Resolver {
	selected := func(ctx context.Context, selector ...client.ListOption) ([]olmv1.ClusterCatalog, error) {
		found := &olmv1.ClusterCatalogList{}
		if err := kube.List(ctx, found, selector...); err != nil {
			return nil, err
		}
		return found.Items, nil
	}
	return &resolve.CatalogResolver{
		WalkCatalogsFunc: resolve.CatalogWalker(selected, catalogs.GetPackage),
		Validations:      []resolve.ValidationFunc{resolve.NoDependencyValidation},
	}
}

func releaseClients(config *rest.Config, kube client.Client) (helm.ActionClientGetter, error) {
	secrets, err := core.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	storage := action.ChunkedStorageDriverMapper(secrets, kube, releaseNamespace)
	installNamespace := func(extension client.Object) (string, error) {
		return extension.(*olmv1.ClusterExtension).Spec.Namespace, nil
	}
	configs, err := helm.NewActionConfigGetter(config, kube.RESTMapper(),
		helm.StorageDriverMapper(storage), helm.ClientNamespaceMapper(installNamespace))
	if err != nil {
		return nil, err
	}
	return action.NewWrappedActionClientGetter(configs, helm.WithFailureRollbacks(false))
}

func helmApplier(releases helm.ActionClientGetter, crds apiextensions.CustomResourceDefinitionInterface) *applier.Helm {
	manifests := &applier.RegistryV1ManifestProvider{
		BundleRenderer:          registryv1.Renderer,
		CertificateProvider:     certproviders.CertManagerCertificateProvider{},
		IsWebhookSupportEnabled: true,
	}
	return &applier.Helm{
		ActionClientGetter:            releases,
		Preflights:                    []applier.Preflight{crdupgradesafety.NewPreflight(crds)},
		HelmChartProvider:             &applier.RegistryV1HelmChartProvider{ManifestProvider: manifests},
		HelmReleaseToObjectsConverter: &applier.HelmReleaseToObjectsConverter{},
		TrackingCache:                 untracked{},
	}
}

// files is a directory that stands in for catalogd and for a registry.
// The path of a catalog's URL, and the reference of a bundle's image, are paths in it.
type files string

func (f files) httpClient() (*http.Client, error) {
	return &http.Client{Transport: http.NewFileTransportFS(os.DirFS(string(f)))}, nil
}

func (f files) Pull(_ context.Context, _, image string, _ image.Cache) (fs.FS, reference.Canonical, time.Time, error) {
	return os.DirFS(filepath.Join(string(f), image)), nil, time.Time{}, nil
}

// untracked takes the place of the watches on installed objects, which would only start reconciles.
type untracked struct{}

func (untracked) Watch(context.Context, client.Object, sets.Set[schema.GroupVersionKind]) error {
	return nil
}

func (untracked) Free(context.Context, client.Object) error { return nil }

// withKinds fills in the kind of what it gets, as a manager's cache does. Owner references are made from that.
type withKinds struct{ client.Client }

func (c withKinds) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if err := c.Client.Get(ctx, key, object, options...); err != nil {
		return err
	}
	kind, err := c.GroupVersionKindFor(object)
	object.GetObjectKind().SetGroupVersionKind(kind)
	return err
}
