package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"testing/fstest"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	listers "github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/listers/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry"
	olmresolver "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/cache"
	"github.com/operator-framework/operator-registry/pkg/api"
	registrycache "github.com/operator-framework/operator-registry/pkg/cache"
	"github.com/operator-framework/operator-registry/pkg/client"
	"github.com/operator-framework/operator-registry/pkg/server"
	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// The namespace that is resolved, and the one whose catalogs every namespace sees.
const (
	namespace       = "operators"
	globalNamespace = "olm"
)

var errRefused = errors.New("operator-registry refuses the catalog")

// realOLM is OLM's resolver over some catalogs.
type realOLM struct {
	resolver   *olmresolver.Resolver
	snapshots  map[cache.SourceKey]*cache.Snapshot
	keys       map[string]cache.SourceKey
	priorities map[cache.SourceKey]int
	installed  []*cache.Entry
}

func quiet() *logrus.Logger {
	log := logrus.New()
	log.SetOutput(io.Discard)
	return log
}

func startOLM(ctx context.Context, catalogs []format.Catalog) (*realOLM, error) {
	o := newOLM()
	for _, c := range catalogs {
		if err := o.add(ctx, c, fstest.MapFS{"catalog.json": {Data: c.Channels.FBC()}}); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func newOLM() *realOLM {
	o := &realOLM{snapshots: map[cache.SourceKey]*cache.Snapshot{}, keys: map[string]cache.SourceKey{}, priorities: map[cache.SourceKey]int{}}
	o.resolver = olmresolver.NewDefaultResolver(cache.New(o, cache.WithSourcePriorityProvider(o)), quiet())
	return o
}

// add serves a catalog as opm does, and has OLM read it over gRPC as on a cluster.
func (o *realOLM) add(ctx context.Context, c format.Catalog, files fs.FS) error {
	dir, err := os.MkdirTemp("", "served")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	store, err := registrycache.New(dir)
	if err != nil {
		return err
	}
	defer func() { _ = store.Close() }()
	if err := store.Build(ctx, files); err != nil {
		return fmt.Errorf("%w: %w", errRefused, err)
	}
	if err := store.Load(ctx); err != nil {
		return err
	}
	pipe, service := bufconn.Listen(1<<16), grpc.NewServer()
	api.RegisterRegistryServer(service, server.NewRegistryServer(store))
	go func() { _ = service.Serve(pipe) }()
	defer service.Stop()
	connection, err := grpc.NewClient("passthrough:///catalog", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return pipe.DialContext(ctx) }))
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()

	key := cache.SourceKey{Name: c.Name, Namespace: globalNamespace}
	if c.Namespace != "" {
		key.Namespace = c.Namespace
	}
	objects := toolscache.NewIndexer(toolscache.MetaNamespaceKeyFunc, toolscache.Indexers{toolscache.NamespaceIndex: toolscache.MetaNamespaceIndexFunc})
	if err := objects.Add(&v1alpha1.CatalogSource{ObjectMeta: metav1.ObjectMeta{Name: key.Name, Namespace: key.Namespace}}); err != nil {
		return err
	}
	provider := olmresolver.SourceProviderFromRegistryClientProvider(
		clients{registry.CatalogKey(key): client.NewClientFromConn(connection)}, listers.NewCatalogSourceLister(objects), quiet())
	o.keys[c.Name], o.priorities[key] = key, c.Priority
	o.snapshots[key], err = provider.Sources(key.Namespace)[key].Snapshot(ctx)
	return err
}

type clients map[registry.CatalogKey]client.Interface

func (c clients) ClientsForNamespaces(...string) map[registry.CatalogKey]client.Interface { return c }

func (o *realOLM) Priority(key cache.SourceKey) int { return o.priorities[key] }

func (o *realOLM) Sources(namespaces ...string) map[cache.SourceKey]cache.Source {
	sources := map[cache.SourceKey]cache.Source{cache.NewVirtualSourceKey(namespace): &cache.Snapshot{Entries: o.installed, Valid: cache.ValidOnce()}}
	for key, snapshot := range o.snapshots {
		if slices.Contains(namespaces, key.Namespace) {
			sources[key] = snapshot
		}
	}
	return sources
}

// resolve returns what OLM would newly install.
func (o *realOLM) resolve(state cluster.Profile) answer {
	var subscriptions []*v1alpha1.Subscription
	for _, s := range state.Subscriptions {
		key := o.keys[s.Catalog]
		subscriptions = append(subscriptions, &v1alpha1.Subscription{
			ObjectMeta: metav1.ObjectMeta{Name: s.Package, Namespace: namespace},
			Spec:       &v1alpha1.SubscriptionSpec{CatalogSource: key.Name, CatalogSourceNamespace: key.Namespace, Package: s.Package, Channel: s.Channel, StartingCSV: s.StartingCSV},
		})
	}
	o.installed = nil
	var kept []string
	for _, installed := range state.Installed {
		entry := o.csv(installed)
		for _, s := range subscriptions {
			if s.Spec.Package == entry.SourceInfo.Package && !installed.Orphan {
				s.Status.InstalledCSV, entry.SourceInfo.Subscription, kept = entry.Name, s, append(kept, entry.Name)
			}
		}
		o.installed = append(o.installed, entry)
	}
	entries, err := o.resolver.Resolve([]string{namespace, globalNamespace}, subscriptions)
	if err != nil {
		return answer{why: err.Error()}
	}
	a := answer{satisfiable: true}
	for _, e := range entries {
		if !slices.Contains(kept, e.Name) { // OLM makes no step of a bundle that is there already.
			a.add(pick{e.Name, e.SourceInfo.Package, e.SourceInfo.Catalog.Name, e.SourceInfo.Channel}, state)
		}
	}
	return a
}

// csv returns an installed bundle as OLM sees it: with the properties that its catalog gave it, or
// with only a package and a version if it comes from none.
func (o *realOLM) csv(installed cluster.Installed) *cache.Entry {
	info := &cache.OperatorSourceInfo{Catalog: cache.NewVirtualSourceKey(namespace), Package: installed.Package}
	if installed.Catalog == "" {
		entry := &cache.Entry{Name: installed.Bundle, Version: new(semver.MustParse(installed.Version)), SourceInfo: info}
		olmresolver.EnsurePackageProperty(entry, installed.Package, installed.Version)
		return entry
	}
	entries := o.snapshots[o.keys[installed.Catalog]].Entries
	e := entries[slices.IndexFunc(entries, func(e *cache.Entry) bool { return e.Name == installed.Bundle })]
	info.Package = e.SourceInfo.Package
	return &cache.Entry{Name: e.Name, Version: e.Version, ProvidedAPIs: e.ProvidedAPIs, RequiredAPIs: e.RequiredAPIs, Properties: e.Properties, SourceInfo: info}
}
