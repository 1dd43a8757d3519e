package load

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"

	quickgzip "github.com/klauspost/compress/gzip"
)

const configMapLimit = 1 << 20

// configMapSize returns the size of some files, each gzipped and base64-encoded as OLM stores them.
// Since that is slow, it returns 0 if cheaper measures show that they are well within the limit.
func configMapSize(files []fileText) int {
	const safe = configMapLimit * 9 / 10
	plain := 0
	for _, f := range files {
		plain += base64.StdEncoding.EncodedLen(len(f.text))
	}
	if plain < safe {
		return 0
	}
	if quick, _ := quickgzip.NewWriterLevel(nil, quickgzip.BestSpeed); encodedSize(files, quick) < safe { // The level is valid.
		return 0
	}
	return encodedSize(files, gzip.NewWriter(nil))
}

// A gzipWriter is that of the standard library, which OLM uses, or a quicker one that compresses less.
type gzipWriter interface {
	io.WriteCloser
	Reset(io.Writer)
}

func encodedSize(files []fileText, w gzipWriter) (total int) {
	var compressed bytes.Buffer
	for _, f := range files {
		compressed.Reset()
		w.Reset(&compressed)
		_, _ = w.Write(f.text) // A Buffer does not fail.
		_ = w.Close()
		total += base64.StdEncoding.EncodedLen(compressed.Len())
	}
	return total
}
