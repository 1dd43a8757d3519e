package olmtest

import (
	"net"
	"testing"
	"testing/fstest"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/operator-framework/operator-registry/pkg/cache"
	"github.com/operator-framework/operator-registry/pkg/server"
	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/health/grpc_health_v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// Publish serves a file-based catalog as opm does, until the test ends, and makes it the content of
// a CatalogSource, new or not. Its bundles must have their manifests inline.
// Publish returns once OLM has connected.
func (c *Cluster) Publish(t testing.TB, namespace, name string, fbc []byte) {
	store, err := cache.New(t.TempDir(), cache.WithFormat(cache.FormatJSON), cache.WithLog(logrus.NewEntry(logrus.StandardLogger())))
	check(t, err)
	check(t, store.Build(t.Context(), fstest.MapFS{"catalog.json": {Data: fbc}}))
	check(t, store.Load(t.Context()))
	service, listener := grpc.NewServer(), listen(t)
	api.RegisterRegistryServer(service, server.NewRegistryServer(store))
	grpc_health_v1.RegisterHealthServer(service, server.NewHealthServer())
	go func() { _ = service.Serve(listener) }()
	t.Cleanup(service.Stop)
	c.putPackages(t, key{Namespace: namespace, Name: name}, store)
	c.connect(t, namespace, name, listener.Addr(), connectivity.Ready)
	// A resolution that was under way can leave the old content in OLM's cache, where it would stay for five minutes.
	forgetCatalog(c.catalogOperator, key{Namespace: namespace, Name: name})
	c.requeue([]string{namespace}, &corev1.Namespace{})
}

// PublishUnreachable makes a CatalogSource, new or not, name a server that hangs up on every caller.
// It returns once OLM has noticed.
func (c *Cluster) PublishUnreachable(t testing.TB, namespace, name string) {
	listener := listen(t)
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			_ = connection.Close()
		}
	}()
	c.connect(t, namespace, name, listener.Addr(), connectivity.TransientFailure)
}

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// connect points a CatalogSource at an address, and waits until OLM reports that state for it.
func (c *Cluster) connect(t testing.TB, namespace, name string, address net.Addr, want connectivity.State) {
	source := &v1alpha1.CatalogSource{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	c.put(t, source, func() { source.Spec.SourceType, source.Spec.Address = v1alpha1.SourceTypeGrpc, address.String() })
	Await(t, "CatalogSource "+name+" is "+want.String(), func() bool {
		check(t, c.Client.Get(t.Context(), client.ObjectKeyFromObject(source), source))
		state := source.Status.GRPCConnectionState
		return state != nil && state.Address == address.String() && state.LastObservedState == want.String()
	})
}

// put creates or updates an object, as change leaves it.
func (c *Cluster) put(t testing.TB, object client.Object, change func()) {
	check(t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		_, err := controllerutil.CreateOrPatch(t.Context(), c.Client, object, func() error { change(); return nil })
		return err
	}))
}
