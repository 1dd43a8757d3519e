package load

import (
	"compress/gzip"
	"encoding/base64"
	"sync"
)

const configMapLimit = 1 << 20

// configMapSize returns the size of some files, each gzipped and base64-encoded as OLM stores them.
// Since that is slow, it returns 0 if cheaper measures show that they are well within the limit.
func configMapSize(files []fileText) int {
	const safe = configMapLimit * 9 / 10
	if encodedSize(files, nil) < safe || encodedSize(files, &fastestGzip) < safe {
		return 0
	}
	return encodedSize(files, &defaultGzip)
}

// These hold *gzip.Writer, which is costly to make.
var (
	fastestGzip = sync.Pool{New: func() any {
		w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
		return w
	}}
	defaultGzip = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
)

// encodedSize compresses with a writer from a pool, or not at all if that is nil.
func encodedSize(files []fileText, writers *sync.Pool) (total int) {
	for _, f := range files {
		size := byteCounter(len(f.text))
		if writers != nil {
			size = 0
			w := writers.Get().(*gzip.Writer)
			w.Reset(&size)
			_, _ = w.Write(f.text) // A byteCounter does not fail.
			_ = w.Close()
			writers.Put(w)
		}
		total += base64.StdEncoding.EncodedLen(int(size))
	}
	return total
}

type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}
