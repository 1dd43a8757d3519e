// Package image unpacks the file-based catalog or the bundle in a container image, with no daemon.
//
// Nothing in it is promised.
package image

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// Unpacked is a catalog's directory on disk.
type Unpacked struct {
	Dir       string
	temporary bool
}

// Close removes the directory, unless it is the cache's.
func (u Unpacked) Close() {
	if u.temporary {
		_ = os.RemoveAll(u.Dir)
	}
}

const refNameAnnotation = "org.opencontainers.image.ref.name"

// Layout unpacks an image of an OCI layout. The tag may be empty if it holds only one.
func Layout(ctx context.Context, dir, tag string) (Unpacked, error) {
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return Unpacked{}, fmt.Errorf("not a readable OCI layout: %w", err)
	}
	img, err := pick(index, tag, 0)
	if err != nil {
		return Unpacked{}, err
	}
	return unpackTemporary(ctx, img, "")
}

// Archive unpacks an image of a "docker save" archive. The tag may be empty if it holds only one.
func Archive(ctx context.Context, file, tag string) (Unpacked, error) {
	var wanted *name.Tag
	if tag != "" {
		parsed, err := name.NewTag(tag)
		if err != nil {
			return Unpacked{}, err
		}
		wanted = &parsed
	}
	img, err := tarball.ImageFromPath(file, wanted)
	if err != nil {
		return Unpacked{}, fmt.Errorf("not a readable \"docker save\" archive (of several images, name one as docker-archive:FILE:NAME:TAG; unpack an OCI archive first): %w", err)
	}
	return unpackTemporary(ctx, img, "")
}

// pick returns the image of an index. Catalogs are the same on every platform, so any Linux one will do.
func pick(index v1.ImageIndex, tag string, depth int) (v1.Image, error) {
	const deepest = 4
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	var tags []string
	choices := slices.DeleteFunc(slices.Clone(manifest.Manifests), func(d v1.Descriptor) bool {
		own := d.Annotations[refNameAnnotation]
		if own != "" {
			tags = append(tags, own)
		}
		return tag != "" && own != tag || d.Platform != nil && d.Platform.OS != "linux" || !d.MediaType.IsImage() && !d.MediaType.IsIndex()
	})
	switch {
	case len(choices) == 0 && tag != "":
		return nil, fmt.Errorf("no image is tagged %q; there are %q", tag, tags)
	case len(choices) == 0 || depth > deepest:
		return nil, errors.New("the index holds no Linux image")
	case slices.ContainsFunc(choices, func(d v1.Descriptor) bool { return d.Platform == nil && d.Digest != choices[0].Digest }):
		return nil, fmt.Errorf("it holds several images: name one as oci:DIRECTORY:TAG; the tags are %q", tags)
	}
	native := slices.IndexFunc(choices, func(d v1.Descriptor) bool { return d.Platform != nil && d.Platform.Architecture == runtime.GOARCH })
	chosen := choices[max(native, 0)]
	if chosen.MediaType.IsImage() {
		return index.Image(chosen.Digest)
	}
	inner, err := index.ImageIndex(chosen.Digest)
	if err != nil {
		return nil, err
	}
	return pick(inner, "", depth+1)
}

// unpackTemporary unpacks into a new directory under parent, or under the system's if that is
// empty. It leaves nothing behind on failure.
func unpackTemporary(ctx context.Context, img v1.Image, parent string) (Unpacked, error) {
	dir, err := os.MkdirTemp(parent, ".olmsim-unpacking-")
	if err != nil {
		return Unpacked{}, err
	}
	u := Unpacked{filepath.Clean(dir), true}
	if err := unpack(ctx, img, dir); err != nil {
		u.Close()
		return Unpacked{}, err
	}
	return u, nil
}
