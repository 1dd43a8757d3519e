// Command reconciler runs the reconcilers of operator-controller, OLM v1, for the conformance tests.
//
// It answers JSON-RPC on standard input and output, and reconciles only when it is asked to. So a test
// knows when OLM v1 is at rest, and waits for no backoff. It connects to the API server alone:
// catalogs and bundles are files.
//
// Usage: reconciler KUBECONFIG DIRECTORY
package main

//go:generate ./link-controllers

import (
	"context"
	"errors"
	"io"
	"log"
	"net/rpc"
	"net/rpc/jsonrpc"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func main() {
	if err := serve(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func serve(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: reconciler KUBECONFIG DIRECTORY")
	}
	ctrllog.SetLogger(logr.Discard())
	kubeconfig, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return err
	}
	config.QPS = -1
	reconcilers, err := assemble(config, args[1])
	if err != nil {
		return err
	}
	if err := rpc.Register(reconcilers); err != nil {
		return err
	}
	jsonrpc.ServeConn(struct {
		io.ReadCloser
		io.Writer
	}{os.Stdin, os.Stdout})
	return nil
}

// Reconcile is the service. Its methods reply with the reconciler's error, which is empty if there was none.
type Reconcile struct {
	catalogs, extensions reconcile.Reconciler
}

// Catalog reconciles a ClusterCatalog once.
func (r *Reconcile) Catalog(name string, failure *string) error { //nolint:unparam // net/rpc wants this signature.
	*failure = once(r.catalogs, name)
	return nil
}

// Extension reconciles a ClusterExtension once.
func (r *Reconcile) Extension(name string, failure *string) error { //nolint:unparam // net/rpc wants this signature.
	*failure = once(r.extensions, name)
	return nil
}

func once(r reconcile.Reconciler, name string) string {
	_, err := r.Reconcile(context.Background(), reconcile.Request{NamespacedName: client.ObjectKey{Name: name}})
	if err != nil {
		return err.Error()
	}
	return ""
}
