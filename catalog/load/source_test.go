package load_test

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/imagetest"
)

type files = []imagetest.File

func file(path, content string) imagetest.File { return imagetest.File{Name: path, Content: content} }
func pkg(path, name string) imagetest.File     { return file(path, fbctest.JSON(name+"/s: 1.0.0")) }

func catalogImage(t *testing.T, layers ...files) v1.Image {
	return imagetest.Image(t, imagetest.ConfigsLabel, layers...)
}

// outcome loads a source, and gives the names of its packages or the error.
func outcome(ctx context.Context, source string, options load.Options) string {
	c, err := load.Source(ctx, source, options)
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, p := range c.Packages {
		names = append(names, p.Name)
	}
	return "packages " + strings.Join(names, " ") + "."
}

func expect(t *testing.T, source string, options load.Options, want string) {
	t.Helper()
	if got := outcome(t.Context(), source, options); !strings.Contains(got, want) {
		t.Errorf("%s:\n got %s\nwant %s", source, got, want)
	}
}

func expectEntries(t *testing.T, dir string, want int) {
	t.Helper()
	if entries, _ := os.ReadDir(dir); len(entries) != want {
		t.Errorf("%s holds %v, want %d entries", dir, entries, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A fakeRegistry is reached through a front, which a test can make misbehave.
type fakeRegistry struct {
	http.Handler
	direct string
}

func newRegistry(t *testing.T) fakeRegistry {
	imagetest.Isolate(t)
	r := fakeRegistry{Handler: registry.New(registry.Logger(log.New(io.Discard, "", 0)))}
	r.direct = serve(t, r.ServeHTTP)
	return r
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestLayers(t *testing.T) {
	r := newRegistry(t)
	outside := filepath.Join(t.TempDir(), "outside.json")
	must(t, os.WriteFile(outside, []byte(fbctest.JSON("secret/s: 1.0.0")), 0o600))
	for i, c := range []struct {
		image v1.Image
		want  string
	}{
		{catalogImage(t,
			files{pkg("configs/a.json", "old"), pkg("configs/b/c.json", "gone"), pkg("configs/d/e.json", "hidden"), pkg("configs2/f.json", "elsewhere")},
			files{pkg("./configs/a.json", "a"), file("configs/.wh.b", ""), file("configs/d/.wh..wh..opq", ""), pkg("configs/d/g.json", "g")},
		), "packages a g."},
		{catalogImage(t, // As oc-mirror filters a catalog.
			files{pkg("configs/a/c.json", "a"), pkg("configs/b/c.json", "dropped")}, files{file("/.wh.configs", "")}, files{pkg("/configs/a/d.json", "a")},
		), "packages a."},
		{catalogImage(t, files{pkg("/configs/b.json", "dropped")}, files{file(".wh.configs", ""), pkg("configs/a.json", "a")}), "packages a."},
		{catalogImage(t, files{
			file("configs/.indexignore", "*.src"), pkg("configs/a.src", "a"), pkg("configs/b.src", "b"),
			file("configs/a.json", "-> a.src"), file("configs/b.json", "=> configs/b.src"),
		}), "packages a b."},
		{catalogImage(t, files{pkg("configs/a.json", "a"), pkg("configs/../b.json", "b"), pkg("/../.."+outside, "c")}), "packages a."},
		{catalogImage(t, files{pkg("configs/../../../.."+outside, "a")}), "unsafe tar path"},
		{catalogImage(t, files{file("configs/a.json", "-> "+outside)}), "which is not a file of the catalog"},
		{catalogImage(t, files{file("configs/a", "-> b"), file("configs/b", "-> a")}), "which is not a file of the catalog"},
		{catalogImage(t, files{file("configs/up", "-> "+filepath.Dir(outside)), pkg("configs/up/outside.json", "a")}), "which is not a file of the catalog"},
		{catalogImage(t, files{file("configs/x.yaml", "a: 1\n\tb")}), "/c:9/x.yaml:2: not valid YAML"},
		{catalogImage(t, files{pkg("other/a.json", "a")}), "names /configs as its catalog, and there are no files in it"},
		{imagetest.Image(t, "operators.operatorframework.io.index.database.v1"), "opm migrate"},
		{imagetest.Image(t, "other"), "not a catalog image"},
	} {
		ref := fmt.Sprintf("%s/cc/c:%d", r.direct, i)
		imagetest.Push(t, ref, c.image)
		expect(t, ref, load.Options{}, c.want)
	}
	expect(t, outside, load.Options{}, "packages secret.")
}

func TestImageSources(t *testing.T) {
	r, dir := newRegistry(t), t.TempDir()
	a, b := catalogImage(t, files{pkg("configs/a.json", "a")}), catalogImage(t, files{pkg("configs/b.json", "b")})
	on := func(img v1.Image, os, arch string) mutate.IndexAddendum {
		return mutate.IndexAddendum{Add: img, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: os, Architecture: arch}}}
	}
	index := mutate.AppendManifests(empty.Index, on(b, "unknown", "unknown"), on(b, "windows", "amd64"), on(a, "linux", "s390x"))
	imagetest.Push(t, r.direct+"/multi:latest", index)
	expect(t, "docker://"+r.direct+"/multi", load.Options{}, "packages a.")

	oci, err := layout.Write(filepath.Join(dir, "oci"), empty.Index)
	must(t, err)
	must(t, oci.AppendIndex(index))
	expect(t, string(oci), load.Options{}, "packages a.")
	must(t, oci.AppendImage(b, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": "two"})))
	expect(t, string(oci), load.Options{}, "several images")
	expect(t, "oci:"+string(oci)+":two", load.Options{}, "packages b.")

	archive := filepath.Join(dir, "saved")
	must(t, tarball.WriteToFile(archive, name.MustParseReference("example.com/catalog:v1"), a))
	expect(t, archive, load.Options{}, "packages a.")
	expect(t, "docker-archive:"+archive+":example.com/catalog:v1", load.Options{}, "packages a.")

	database := filepath.Join(dir, "index.db")
	must(t, os.WriteFile(database, []byte("SQLite format 3\x00\x10\x00"), 0o600))
	expect(t, database, load.Options{}, "opm migrate")
}

func TestMistypedPathIsNoImage(t *testing.T) {
	for _, path := range []string{"catalgo", "catalogs/v4.18", "v4.18/quay", "./a.b/c:d", "my.catalog/index.yaml", "example.com/untagged"} {
		if load.IsImage(path) {
			t.Fatalf("%s would be sent to the network", path)
		}
		expect(t, path, load.Options{}, "no such file")
	}
}

func TestCache(t *testing.T) {
	r, options := newRegistry(t), load.Options{CacheDir: t.TempDir()}
	var requests, blobs atomic.Int64
	front := serve(t, func(w http.ResponseWriter, req *http.Request) {
		if requests.Add(1); strings.Contains(req.URL.Path, "/blobs/") {
			blobs.Add(1)
		}
		r.ServeHTTP(w, req)
	})
	first := catalogImage(t, files{pkg("configs/a.json", "a")})
	digest, _ := first.Digest()
	imagetest.Push(t, r.direct+"/cc:v1", first)
	var received atomic.Int64
	expect(t, front+"/cc:v1", load.Options{CacheDir: options.CacheDir, Progress: func(string) (func(int64), func()) { return received.Store, func() {} }}, "packages a.")
	if received.Load() == 0 {
		t.Error("no progress was reported")
	}

	blobs.Store(0)
	expect(t, front+"/cc:v1", options, "packages a.")
	requests.Store(0)
	expect(t, front+"/cc@"+digest.String(), options, "packages a.")
	if blobs.Load()+requests.Load() > 0 {
		t.Error("what was in the cache was fetched again")
	}

	imagetest.Push(t, r.direct+"/cc:v1", catalogImage(t, files{pkg("configs/b.json", "b")}))
	expect(t, front+"/cc:v1", options, "packages b.")
	expect(t, front+"/cc:v2", options, "has no v2 in cc")
	expectEntries(t, filepath.Join(options.CacheDir, "images"), 2)

	unwritable := filepath.Join(options.CacheDir, "images", digest.Algorithm+"-"+digest.Hex, "a.json", "below-a-file")
	expect(t, front+"/cc:v1", load.Options{CacheDir: unwritable}, "packages b.")
}

func TestConnectionCutMidway(t *testing.T) {
	r, options := newRegistry(t), load.Options{CacheDir: t.TempDir()}
	img := catalogImage(t, files{pkg("configs/a.json", "a")}, files{pkg("configs/b.json", "b")})
	imagetest.Push(t, r.direct+"/cc:v1", img)
	layers, _ := img.Layers()
	lowest, _ := layers[0].Digest() // the last to be read, when files have been written already
	var cuts atomic.Int64
	interrupted, interrupt := context.WithCancel(t.Context())
	front := serve(t, func(w http.ResponseWriter, req *http.Request) {
		if !strings.HasSuffix(req.URL.Path, lowest.Hex) || cuts.Add(-1) < 0 {
			r.ServeHTTP(w, req)
			return
		}
		whole := httptest.NewRecorder()
		r.ServeHTTP(whole, req)
		w.Header().Set("Content-Length", fmt.Sprint(whole.Body.Len()))
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		interrupt()
	})
	cuts.Store(100)
	if got := outcome(interrupted, front+"/cc:v1", options); !strings.Contains(got, "canceled") {
		t.Errorf("interrupted: %s", got)
	}
	expect(t, front+"/cc:v1", options, "was cut during the download, 3 times")
	expectEntries(t, filepath.Join(options.CacheDir, "images"), 0)
	cuts.Store(1)
	expect(t, front+"/cc:v1", options, "packages a b.")
}

func TestLogins(t *testing.T) {
	r, options := newRegistry(t), load.Options{CacheDir: t.TempDir()}
	imagetest.Push(t, r.direct+"/team/cc:v1", catalogImage(t, files{pkg("configs/a.json", "a")}))
	front := serve(t, func(w http.ResponseWriter, req *http.Request) {
		if _, password, _ := req.BasicAuth(); password != "right" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.ServeHTTP(w, req)
	})
	login := func(file, key, password string) {
		path := filepath.Join(os.Getenv("HOME"), file)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, fmt.Appendf(nil, `{"auths":{%q:{"auth":%q}}}`, key, base64.StdEncoding.EncodeToString([]byte("user:"+password))), 0o600))
	}
	ref := front + "/team/cc:v1"
	login(".docker/config.json", front, "wrong")
	expect(t, ref, options, "refused access (Unauthorized): the password is wrong")
	expectEntries(t, filepath.Join(options.CacheDir, "images"), 0)
	login(".docker/config.json", front, "right")
	expect(t, ref, options, "packages a.")
	login(".docker/config.json", "example.com", "other")
	login(".config/containers/auth.json", front+"/team", "right")
	expect(t, ref, options, "packages a.")
}

func TestPrivateAuthority(t *testing.T) {
	r := newRegistry(t)
	imagetest.Push(t, r.direct+"/cc:v1", catalogImage(t, files{pkg("configs/a.json", "a")}))
	server := httptest.NewUnstartedServer(r)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	ref, ca := server.Listener.Addr().String()+"/cc:v1", filepath.Join(t.TempDir(), "ca.pem")
	expect(t, ref, load.Options{}, "give its authority with --ca-file")
	must(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	expect(t, ref, load.Options{CAFile: ca}, "packages a.")
}

func TestBundleImages(t *testing.T) {
	r := newRegistry(t)
	ref := r.direct + "/bundle:abc"
	imagetest.Push(t, ref, imagetest.Image(t, "operators.operatorframework.io.bundle.mediatype.v1", files{
		file("etc/passwd", "-> /nowhere"),
		file("manifests/csv.yaml", "{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: a.v1.0.0}, spec: {version: 1.0.0, minKubeVersion: 1.25.0}}"),
		file("metadata/annotations.yaml", "annotations: {operators.operatorframework.io.bundle.package.v1: a, operators.operatorframework.io.bundle.channels.v1: s}"),
	}))
	expect(t, ref, load.Options{}, "packages a.")

	for _, text := range []string{
		strings.ReplaceAll(fbctest.JSON("a/s: 1.0.0"), "example.com/a:build-1-0-0", ref),
		"{schema: olm.semver, stable: {bundles: [{image: '" + ref + "'}]}}",
	} {
		c, err := load.Options{Pull: true}.Reader(t.Context(), "f", strings.NewReader(text))
		must(t, err)
		if b := c.Package("a").Bundles[0]; len(b.Manifests) != 1 || b.CSV.MinKubeVersion != "1.25.0" || c.Package("a").Broken() {
			t.Errorf("%s gives %+v", text, b)
		}
	}
}
