package image

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// The markers by which a layer removes what the layers below it have.
const (
	whiteoutPrefix = ".wh."
	opaqueMarker   = ".wh..wh..opq"
)

// A visitor gets a file or a link of an image, by its absolute path.
type visitor func(name string, header *tar.Header, content io.Reader) error

// walk visits what a container of the image would see, the newest layer first.
//
// mutate.Extract will not do: it takes /configs and configs for two paths, and so misses the
// whiteout with which oc-mirror removes the packages that it has filtered out.
func walk(ctx context.Context, img v1.Image, visit visitor) error {
	layers, err := img.Layers()
	if err != nil {
		return err
	}
	above := mask{}
	for _, layer := range slices.Backward(layers) {
		own, err := walkLayer(ctx, layer, above, visit)
		if err != nil {
			return err
		}
		maps.Copy(above, own)
	}
	return nil
}

// A mask has the paths that some layers hide in those below, with all that is under them.
type mask map[string]bool

func (m mask) hides(name string) bool {
	for !m[name] && name != "/" {
		name = path.Dir(name)
	}
	return m[name]
}

// walkLayer returns what the layer hides.
func walkLayer(ctx context.Context, layer v1.Layer, above mask, visit visitor) (mask, error) {
	stream, err := layer.Uncompressed()
	if err != nil {
		return nil, err
	}
	defer func() { _ = stream.Close() }()
	own := mask{}
	archive := tar.NewReader(stream)
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err := io.Copy(io.Discard, stream) // The digest is verified at the end of the stream.
			return own, err
		}
		if err != nil {
			return nil, err
		}
		if !path.IsAbs(header.Name) && !filepath.IsLocal(header.Name) {
			return nil, fmt.Errorf("unsafe tar path %q", header.Name)
		}
		name := path.Join("/", header.Name)
		dir, base := path.Dir(name), path.Base(name)
		switch removed, isWhiteout := strings.CutPrefix(base, whiteoutPrefix); {
		case base == opaqueMarker:
			own[dir] = true
		case isWhiteout:
			own[path.Join(dir, removed)] = true
		case header.Typeflag != tar.TypeDir && !above.hides(name):
			own[name] = true
			if err := visit(name, header, archive); err != nil {
				return nil, err
			}
		}
	}
	return nil, context.Cause(ctx)
}
