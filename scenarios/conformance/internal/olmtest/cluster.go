// Package olmtest gives tests a running OLM: its two operators, in the test's own process, against a
// real API server. Everything listens on loopback.
//
// There are no pods. Catalogs are served from memory with their manifests inline, Deployments are
// marked available, and stand-ins collect garbage, convert resources and list packages. Tests may
// share a cluster and run in parallel, each in namespaces and API groups of its own.
package olmtest

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/operator-framework/api/crds"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/catalog"
	packagesv1 "github.com/operator-framework/operator-lifecycle-manager/pkg/package-server/apis/operators/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/olmsim/olmsim/internal/kubetest"
)

// GlobalNamespace holds the CatalogSources that every namespace sees.
const GlobalNamespace = "olm"

// patience bounds each wait. It is long because only a fault, or a very busy machine, reaches it.
const patience = 5 * time.Minute

var program = flag.String("olmsim", "", "the absolute path of an olmsim to run, in place of one built from this tree")

// Cluster is an API server on which OLM runs.
type Cluster struct {
	// Client is an administrator's. It knows OLM's types, CRDs and the built-in ones.
	Client client.Client
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string

	config          *rest.Config
	catalogOperator *catalog.Operator
	activity        *activity
	objects         *objects
	// loops are the control loops of both operators.
	loops []loop
	// programs is the directory that has the olmsim binary.
	programs string
}

// Start builds olmsim and starts a cluster that lasts as long as the test, or skips the test if there is no API server.
// It sets environment variables, so only the test's subtests may be parallel.
func Start(t *testing.T) *Cluster {
	c := &Cluster{activity: newActivity(), programs: t.TempDir(), Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	buildEnvironment := os.Environ()
	t.Setenv("GOGC", "400")   // The servers are short of CPU, not of memory.
	t.Setenv("NO_PROXY", "*") // The API server calls a webhook by its Service's name.
	env := kubetest.Start(t, func(env *envtest.Environment) {
		env.CRDs = []*apiextensionsv1.CustomResourceDefinition{
			crds.ClusterServiceVersion(), crds.Subscription(), crds.InstallPlan(), crds.CatalogSource(),
			crds.OperatorGroup(), crds.OperatorCondition(), crds.OLMConfig(), packageManifestCRD(),
		}
		env.CRDInstallOptions.MaxTime = patience
		env.ControlPlane.GetAPIServer().Configure().Set("enable-priority-and-fairness", "false").Set("service-cluster-ip-range", "127.1.0.0/16")
	})
	c.build(t, buildEnvironment)
	check(t, os.WriteFile(c.Kubeconfig, env.KubeConfig, 0o600))
	c.config = rest.CopyConfig(env.Config)
	c.config.QPS, c.config.WarningHandler = -1, rest.NoWarnings{}

	scheme := runtime.NewScheme()
	check(t, operators.AddToScheme(scheme))
	check(t, packagesv1.AddToScheme(scheme))
	check(t, metav1.AddMetaToScheme(scheme))
	var err error
	c.Client, err = client.New(c.config, client.Options{Scheme: scheme})
	check(t, err)
	check(t, c.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: GlobalNamespace}}))
	// An operator that watches all namespaces would otherwise be copied into those of every other test.
	check(t, c.Client.Create(t.Context(), &operatorsv1.OLMConfig{
		ObjectMeta: metav1.ObjectMeta{Name: "cluster"},
		Spec:       operatorsv1.OLMConfigSpec{Features: &operatorsv1.Features{DisableCopiedCSVs: new(true)}},
	}))
	c.startOLM(t)
	return c
}

func (c *Cluster) build(t *testing.T, environment []string) {
	if *program != "" {
		check(t, os.Symlink(*program, filepath.Join(c.programs, "olmsim")))
		return
	}
	root := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/olmsim/olmsim")
	root.Env = environment
	dir, err := root.Output()
	check(t, err)
	build := exec.CommandContext(t.Context(), "go", "build", "-o", c.programs, "./cmd/olmsim")
	build.Dir, build.Env = strings.TrimSpace(string(dir)), environment
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building olmsim: %v\n%s", err, out)
	}
}

// CreateNamespaces creates namespaces, in which OLM works until the test ends.
func (c *Cluster) CreateNamespaces(t testing.TB, names ...string) {
	for _, name := range names {
		check(t, c.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
		t.Cleanup(func() { c.clear(t, name) })
	}
}

// clear takes OLM off a namespace and deletes OLM's objects there, so that later tests do not read them.
func (c *Cluster) clear(t testing.TB, namespace string) {
	c.activity.retire(namespace)
	ctx, in := context.Background(), client.InNamespace(namespace)
	for _, sample := range compared {
		check(t, c.Client.DeleteAllOf(ctx, sample.DeepCopyObject().(client.Object), in))
	}
	var held v1alpha1.ClusterServiceVersionList
	check(t, c.Client.List(ctx, &held, in))
	release := client.RawPatch(client.Merge.Type(), []byte(`{"metadata":{"finalizers":null}}`))
	for _, csv := range held.Items {
		check(t, client.IgnoreNotFound(c.Client.Patch(ctx, &csv, release)))
	}
}

// Shell returns a command that runs a script with `sh -e`. It finds olmsim and kubectl, which talk to the cluster.
func (c *Cluster) Shell(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", "-ec", script)
	path := strings.Join([]string{c.programs, os.Getenv("KUBEBUILDER_ASSETS"), os.Getenv("PATH")}, string(os.PathListSeparator))
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "PATH="+path)
	cmd.WaitDelay = time.Second
	return cmd
}

// Await returns once the condition holds, and ends the test if it never does.
func Await(t testing.TB, what string, condition func() bool) {
	t.Helper()
	holds := func(context.Context) (bool, error) { return condition(), nil }
	if err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, patience, true, holds); err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
