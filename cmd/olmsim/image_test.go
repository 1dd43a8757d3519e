package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/olmsim/olmsim/internal/imagetest"
	"github.com/olmsim/olmsim/internal/shared"
)

// realRegistry starts the Distribution registry on loopback, and returns its address.
func realRegistry(t *testing.T) string { return configuredRegistry(t, "", "") }

// configuredRegistry is realRegistry with more members of http, and more sections, in its configuration.
func configuredRegistry(t *testing.T, http, sections string) string {
	program, err := exec.LookPath("docker-registry")
	if err != nil {
		t.Skip("needs docker-registry on PATH")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, dir := listener.Addr().String(), t.TempDir()
	_ = listener.Close()
	config := filepath.Join(dir, "config.yml")
	if err := os.WriteFile(config, fmt.Appendf(nil, "version: 0.1\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: %q, %s}\n%s\n", dir, address, http, sections), 0o600); err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), program, "serve", config)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for range 200 {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return address
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatal("the registry did not start")
	return ""
}

func pushDirectory(t *testing.T, ref, dir string) {
	imagetest.Push(t, ref, imagetest.Image(t, imagetest.ConfigsLabel, imagetest.Tree(t, "configs", os.DirFS(dir))))
}

func TestCorpusImagesGiveTheSameGraph(t *testing.T) {
	dirs, _ := filepath.Glob(filepath.Join(shared.Path(t, "corpus/community"), "v*"))
	vendors, _ := filepath.Glob(filepath.Join(shared.Path(t, "corpus/vendor"), "*", "v*"))
	address := realRegistry(t)
	imagetest.Isolate(t)
	for i, dir := range append(dirs, vendors...) {
		ref := fmt.Sprintf("%s/catalog:%d", address, i)
		pushDirectory(t, ref, dir)
		want, _, _ := olmsim(t, "graph", "catalog="+dir, "--openshift", "4.16", "-o", "json")
		if got, stderr, code := olmsim(t, "graph", ref, "--openshift", "4.16", "-o", "json"); code != 0 || got != want {
			t.Errorf("%s: exit %d, %s", dir, code, stderr)
		}
	}
}

func TestProfileImagesAreUsedWithNoCatalog(t *testing.T) {
	address, home := realRegistry(t), imagetest.Isolate(t)
	pushDirectory(t, address+"/catalog:v1", "../../scenarios/example")
	resolve := func(tag string) (string, string, int) {
		profile := filepath.Join(home, "cluster.yaml")
		if err := os.WriteFile(profile, fmt.Appendf(nil, `{apiVersion: olmsim/v1, kind: ClusterProfile, kubeVersion: 1.19,
			catalogs: [{name: main, image: "%s/catalog:%s"}], subscriptions: [{package: testoperatora, catalog: main}]}`, address, tag), 0o600); err != nil {
			t.Fatal(err)
		}
		return olmsim(t, "resolve", "--profile", profile)
	}
	if out, stderr, code := resolve("v1"); code != 0 || !strings.Contains(out, "testoperatora.v0.9.0  channel stable of main") {
		t.Errorf("exit %d: %s%s", code, out, stderr)
	}
	if _, stderr, code := resolve("v2"); code != 2 || !strings.Contains(stderr, "has no v2 in catalog") {
		t.Errorf("exit %d: %s", code, stderr)
	}
	cache, _ := os.UserCacheDir()
	if kept, _ := filepath.Glob(filepath.Join(cache, "olmsim", "images", "*")); len(kept) != 1 || !strings.Contains(filepath.Base(kept[0]), "sha256-") {
		t.Errorf("the cache holds %q", kept)
	}
}
