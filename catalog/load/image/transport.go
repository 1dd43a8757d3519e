package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// patience is how long a registry may send nothing.
const patience = time.Minute

var errBodyCut = errors.New("the response broke off")

func (r Registry) transport(e endpoint) (_ http.RoundTripper, err error) {
	t := remote.DefaultTransport.(*http.Transport).Clone()
	t.ResponseHeaderTimeout = patience
	t.TLSClientConfig, err = r.tlsConfig(e)
	return &watcher{inner: t, progress: r.Progress}, err
}

// A watcher counts what responses bring, and ends one that stalls.
type watcher struct {
	inner    http.RoundTripper
	progress func(int64)
	received atomic.Int64
}

func (w *watcher) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	response, err := w.inner.RoundTrip(request.WithContext(ctx))
	if err != nil {
		cancel()
		return nil, err
	}
	response.Body = &watchedBody{response.Body, w, cancel}
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	watcher *watcher
	cancel  context.CancelFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	defer time.AfterFunc(patience, b.cancel).Stop()
	n, err := b.ReadCloser.Read(p)
	if total := b.watcher.received.Add(int64(n)); b.watcher.progress != nil {
		b.watcher.progress(total)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", errBodyCut, err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}
