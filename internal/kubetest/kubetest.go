// Package kubetest gives tests a real API server.
package kubetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/operator-framework/api/crds"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Start starts a real kube-apiserver with OLM's CRDs and no controllers, or skips the test.
// Each configure function may change the environment before it starts.
func Start(t *testing.T, configure ...func(*envtest.Environment)) *envtest.Environment {
	dir := os.Getenv("KUBEBUILDER_ASSETS")
	if program, err := exec.LookPath("kube-apiserver"); dir == "" && err == nil {
		dir = filepath.Dir(program)
	}
	for _, program := range []string{"kube-apiserver", "etcd", "kubectl"} {
		if _, err := os.Stat(filepath.Join(dir, program)); err != nil {
			t.Skip("needs kube-apiserver, etcd and kubectl in one directory, on PATH or named by KUBEBUILDER_ASSETS")
		}
	}
	t.Setenv("KUBEBUILDER_ASSETS", dir)
	t.Setenv("HOME", t.TempDir())
	env := &envtest.Environment{
		CRDs:                     []*apiextensionsv1.CustomResourceDefinition{crds.ClusterServiceVersion(), crds.Subscription(), crds.CatalogSource(), crds.OperatorGroup(), crds.InstallPlan(), crds.OperatorCondition()},
		ControlPlaneStartTimeout: 2 * time.Minute,
		UseExistingCluster:       new(false),
	}
	env.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	for _, change := range configure {
		change(env)
	}
	if _, err := env.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = env.Stop() })
	return env
}

// Shell returns a function that runs a command line, in which kubectl is an administrator of the
// server, and returns its output. A command that fails ends the test.
func Shell(t *testing.T, env *envtest.Environment) func(command string) string {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(kubeconfig, env.KubeConfig, 0o600); err != nil {
		t.Fatal(err)
	}
	return func(command string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", command)
		cmd.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "PATH="+os.Getenv("KUBEBUILDER_ASSETS")+string(os.PathListSeparator)+os.Getenv("PATH"))
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", command, err, out)
		}
		return string(out)
	}
}
