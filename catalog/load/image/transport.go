package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// patience is how long a registry may send nothing.
const patience = time.Minute

var (
	errBodyCut   = errors.New("the response broke off")
	errPlainHTTP = errors.New("plain HTTP is not allowed")
)

func (r Registry) transport(e endpoint) (_ http.RoundTripper, err error) {
	t := remote.DefaultTransport.(*http.Transport).Clone()
	t.ResponseHeaderTimeout = patience
	t.TLSClientConfig, err = r.tlsConfig(e)
	network := cmp.Or(r.network, http.RoundTripper(t))
	if !e.insecure {
		network = tlsOnly{network}
	}
	return &watcher{inner: network, progress: r.Progress}, err
}

// tlsOnly refuses the plain HTTP on which go-containerregistry falls back for private addresses.
type tlsOnly struct{ inner http.RoundTripper }

func (t tlsOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Hostname()
	loopback := host == "localhost" || net.ParseIP(host).IsLoopback()
	if request.URL.Scheme != "https" && !loopback && !isBlobRedirect(request) {
		return nil, errPlainHTTP
	}
	return t.inner.RoundTrip(request)
}

// isBlobRedirect reports whether a request only follows a registry to its storage, as Podman does.
// No login goes there, and what comes back is verified by its digest.
func isBlobRedirect(request *http.Request) bool {
	redirect := request.Response
	return redirect != nil && strings.Contains(redirect.Request.URL.Path, "/blobs/") && request.Header.Get("Authorization") == ""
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
