package catalog

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Manifest identifies one object that a bundle installs.
type Manifest struct {
	API      API
	Name     string
	Position Position
	// Content is the object as JSON, with its lines counted from Position. It is kept only on request.
	Content []byte
	// Compressed takes the place of Content after Compress.
	Compressed []byte
	// Direct is set for a manifest that is applied without OLM, so that no kind is converted.
	Direct bool
	// Embedded is set for a manifest that comes from an olm.bundle.object.
	Embedded bool
}

// The options below are valid, so there is no error.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

// HasContent reports whether the object itself was kept, in any form.
func (m Manifest) HasContent() bool {
	return m.Content != nil || m.Compressed != nil
}

// JSON returns the content, or nil if it was not kept. Compressed content is expanded on each call.
func (m Manifest) JSON() []byte {
	if m.Compressed == nil {
		return m.Content
	}
	content, _ := decompressor().DecodeAll(m.Compressed, nil) // Compress has made it.
	return content
}

// Compress returns the manifest with its content in about a third of the memory.
func (m Manifest) Compress() Manifest {
	if m.Content != nil {
		m.Compressed = slices.Clone(compressor().EncodeAll(m.Content, nil))
		m.Content = nil
	}
	return m
}
