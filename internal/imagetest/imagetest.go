// Package imagetest builds and pushes catalog images for tests.
package imagetest

import (
	"archive/tar"
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"go.podman.io/image/v5/pkg/sysregistriesv2"
)

// ConfigsLabel names the directory of an image that holds its catalog.
const ConfigsLabel = "operators.operatorframework.io.index.configs.v1"

// File is an entry of a layer. Content that starts with "-> " makes a symbolic link, and with "=> " a hard one.
type File struct{ Name, Content string }

// Tree returns the files of tree as they would lie under dir.
func Tree(t testing.TB, dir string, tree fs.FS) []File {
	var files []File
	must(t, fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, path)
		files = append(files, File{dir + "/" + path, string(content)})
		return err
	}))
	return files
}

// Image returns an image of layers, lowest first, whose label is set to /configs.
func Image(t testing.TB, label string, layers ...[]File) v1.Image {
	img, err := mutate.Config(empty.Image, v1.Config{Labels: map[string]string{label: "/configs"}})
	must(t, err)
	for _, files := range layers {
		archive := tarOf(t, files)
		layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil })
		must(t, err)
		img, err = mutate.AppendLayers(img, layer)
		must(t, err)
	}
	return img
}

func tarOf(t testing.TB, files []File) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, f := range files {
		header := &tar.Header{Name: f.Name, Mode: 0o644, Typeflag: tar.TypeReg, Size: int64(len(f.Content))}
		for prefix, kind := range map[string]byte{"-> ": tar.TypeSymlink, "=> ": tar.TypeLink} {
			if target, ok := strings.CutPrefix(f.Content, prefix); ok {
				header.Typeflag, header.Linkname, header.Size = kind, target, 0
			}
		}
		must(t, w.WriteHeader(header))
		_, err := io.WriteString(w, f.Content[:header.Size])
		must(t, err)
	}
	must(t, w.Close())
	return archive.Bytes()
}

// Push writes an image or an index to a registry.
func Push(t testing.TB, reference string, content remote.Taggable, options ...remote.Option) {
	ref, err := name.ParseReference(reference)
	must(t, err)
	must(t, remote.Push(ref, content, options...))
}

// Isolate keeps a test from the user's logins, mirrors and cache, and returns its home directory.
// Its registries.conf is .config/containers/registries.conf, which is read at the first pull.
func Isolate(t testing.TB) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	t.Setenv("XDG_RUNTIME_DIR", home)
	for _, variable := range []string{"XDG_CACHE_HOME", "DOCKER_CONFIG", "REGISTRY_AUTH_FILE"} {
		t.Setenv(variable, "")
	}
	configuration := filepath.Join(home, ".config", "containers", "registries.conf")
	must(t, os.MkdirAll(filepath.Dir(configuration), 0o700))
	must(t, os.WriteFile(configuration, nil, 0o600))
	t.Setenv("CONTAINERS_REGISTRIES_CONF", configuration)
	sysregistriesv2.InvalidateCache()
	t.Cleanup(sysregistriesv2.InvalidateCache)
	return home
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
