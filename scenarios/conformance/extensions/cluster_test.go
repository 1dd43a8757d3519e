package extensions

import (
	"context"
	"flag"
	"io"
	"net/rpc"
	"net/rpc/jsonrpc"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/olmsim/olmsim/internal/kubetest"
)

var (
	olmsimProgram     = flag.String("olmsim", "", "the absolute path of an olmsim to run, in place of one built from this tree")
	reconcilerProgram = flag.String("reconciler", "", "the same for the program in ../reconciler")
)

// patience bounds each wait. Only a fault, or a very busy machine, reaches it.
const patience = 5 * time.Minute

// liveCluster is an API server, and OLM v1's reconcilers for it.
type liveCluster struct {
	kube       client.Client
	reconciler *rpc.Client
	// dir has the programs and the kubeconfig, and the catalogs and bundles that the reconcilers read.
	dir string
	// version is the API server's.
	version string
}

// start starts a cluster that lasts as long as the test, or skips the test if there is no API server.
func start(t *testing.T) *liveCluster {
	c := &liveCluster{dir: t.TempDir()}
	ctrllog.SetLogger(logr.Discard())
	withOwnHome := os.Environ()
	goIn := func(dir string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, withOwnHome, t.Output()
		out, err := cmd.Output()
		check(t, err)
		return strings.TrimSpace(string(out))
	}
	t.Setenv("GOGC", "400") // The servers are short of CPU, not of memory.
	env := kubetest.Start(t, func(env *envtest.Environment) {
		goIn("../reconciler", "generate", ".")
		source := goIn("../reconciler", "list", "-m", "-f", "{{.Dir}}", "github.com/operator-framework/operator-controller")
		for _, component := range []string{"catalogd", "operator-controller"} {
			env.CRDDirectoryPaths = append(env.CRDDirectoryPaths, filepath.Join(source, "helm/olmv1/base", component, "crd/standard"))
		}
		env.CRDs, env.ErrorIfCRDPathMissing, env.CRDInstallOptions.MaxTime = nil, true, patience
		// No pod is there to answer a bundle's webhook, so the server is to call none.
		env.ControlPlane.GetAPIServer().Configure().
			Set("disable-admission-plugins", "ServiceAccount", "MutatingAdmissionWebhook", "ValidatingAdmissionWebhook").
			Set("enable-priority-and-fairness", "false").Set("service-cluster-ip-range", "127.1.0.0/16").
			Set("enable-aggregator-routing", "true")
	})
	provide := func(name, given, dir string, args ...string) {
		if given != "" {
			check(t, os.Symlink(given, c.path(name)))
		} else {
			goIn(dir, append([]string{"build", "-o", c.path(name)}, args...)...)
		}
	}
	provide("olmsim", *olmsimProgram, "../../..", "./cmd/olmsim")
	provide("reconciler", *reconcilerProgram, "../reconciler", "-tags", "containers_image_openpgp", ".")
	c.connect(t, env)
	check(t, c.kube.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "olmv1-system"}}))
	c.startReconciler(t)
	return c
}

func (c *liveCluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *liveCluster) write(t *testing.T, name string, content []byte) {
	check(t, os.MkdirAll(filepath.Dir(c.path(name)), 0o700))
	check(t, os.WriteFile(c.path(name), content, 0o600))
}

func (c *liveCluster) connect(t *testing.T, env *envtest.Environment) {
	c.write(t, "kubeconfig", env.KubeConfig)
	config := rest.CopyConfig(env.Config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	scheme := runtime.NewScheme()
	check(t, clientscheme.AddToScheme(scheme))
	check(t, apiextensionsv1.AddToScheme(scheme))
	var err error
	c.kube, err = client.New(config, client.Options{Scheme: scheme})
	check(t, err)
	version, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion()
	check(t, err)
	c.version = version.GitVersion
}

// startReconciler starts the program, which ends when its input does.
func (c *liveCluster) startReconciler(t *testing.T) {
	cmd := exec.Command(c.path("reconciler"), c.path("kubeconfig"), c.dir)
	cmd.Stderr = t.Output()
	requests, err := cmd.StdinPipe()
	check(t, err)
	replies, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	c.reconciler = jsonrpc.NewClient(struct {
		io.Reader
		io.WriteCloser
	}{replies, requests})
	t.Cleanup(func() {
		check(t, c.reconciler.Close())
		check(t, cmd.Wait())
	})
}

// reconcile has a Catalog or an Extension reconciled once, and returns the reconciler's error or "".
func (c *liveCluster) reconcile(t *testing.T, kind, name string) (failure string) {
	check(t, c.reconciler.Call("Reconcile."+kind, name, &failure))
	return failure
}

// shell returns a command that runs a script with olmsim and kubectl, which talk to the cluster.
func (c *liveCluster) shell(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", "-c", script)
	path := []string{c.dir, os.Getenv("KUBEBUILDER_ASSETS"), os.Getenv("PATH")}
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.path("kubeconfig"), "PATH="+strings.Join(path, string(os.PathListSeparator)))
	cmd.WaitDelay = time.Second
	return cmd
}

// olmsim returns the output of a command that has an answer, good or bad.
func (c *liveCluster) olmsim(t *testing.T, arguments string) []byte {
	cmd := c.shell(t.Context(), "olmsim "+arguments+" || test $? = 1")
	var messages strings.Builder
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("olmsim %s: %s", arguments, &messages)
	}
	return out
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
