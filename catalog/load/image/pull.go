package image

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"go.podman.io/image/v5/docker/reference"

	"github.com/olmsim/olmsim/catalog/load/cachedir"
)

// Registry says how to reach registries, and where to keep what comes from them.
type Registry struct {
	// CAFile has more certificate authorities to trust, in PEM. It may be empty.
	CAFile string
	// Mirrors are those of the cluster that is asked about.
	Mirrors []Mirror
	// CacheDir may be empty, or a place that cannot be written: nothing is kept then.
	CacheDir string
	// Progress, if set, is called from any goroutine with the number of bytes received so far.
	Progress func(received int64)

	// network stands in for the real one in tests.
	network http.RoundTripper
}

// attempts is how often a pull is started whose connection breaks midway. The library itself
// repeats a request that fails before any content has come.
const attempts = 3

const cacheLimit = 4 << 30

// trimming is done once in a run, which may pull hundreds of bundles.
var trimming sync.Once

// Pull unpacks an image of a registry, or finds it in the cache. A tag is always looked up.
func (r Registry) Pull(ctx context.Context, image string) (Unpacked, error) {
	named, err := reference.ParseDockerRef(image)
	if err != nil {
		return Unpacked{}, err
	}
	if pinned, ok := named.(reference.Canonical); ok {
		if u, ok := r.cached(v1.Hash{Algorithm: pinned.Digest().Algorithm().String(), Hex: pinned.Digest().Encoded()}); ok {
			return u, nil
		}
	}
	endpoints, err := r.endpoints(named)
	if err != nil {
		return Unpacked{}, err
	}
	var failures error
	for _, e := range endpoints {
		u, err := r.pullFrom(ctx, e)
		if err == nil || ctx.Err() != nil {
			return u, err
		}
		if e.named.Name() != named.Name() {
			err = fmt.Errorf("from the mirror %s: %w", e.named.Name(), err)
		}
		if failures != nil {
			err = fmt.Errorf("%w; then %w", failures, err)
		}
		failures = err
	}
	return Unpacked{}, failures
}

func (r Registry) pullFrom(ctx context.Context, e endpoint) (Unpacked, error) {
	roundTripper, err := r.transport(e)
	if err != nil {
		return Unpacked{}, err
	}
	login, err := e.login(ctx)
	if err != nil {
		return Unpacked{}, err
	}
	ref := e.ref
	for attempt := 1; ; attempt++ {
		found, err := remote.Get(ref, remote.WithContext(ctx), remote.WithTransport(roundTripper), remote.WithAuth(login), remote.WithUserAgent("olmsim"))
		if err != nil {
			return Unpacked{}, explain(ref, login, err)
		}
		u, err := r.fetch(ctx, found)
		switch {
		case err == nil:
			return u, nil
		case !broke(err) || ctx.Err() != nil:
			return Unpacked{}, explain(ref, login, err)
		case attempt == attempts:
			return Unpacked{}, fmt.Errorf("the connection to %s was cut during the download, %d times: %w", ref.Context().RegistryStr(), attempts, err)
		}
		time.Sleep(time.Duration(attempt) * 200 * time.Millisecond)
	}
}

// cacheRevision is raised when an image comes to unpack differently, so that older entries are not used.
const cacheRevision = "2"

func (r Registry) place(digest v1.Hash) string {
	return filepath.Join(r.CacheDir, cacheRevision+"-"+digest.Algorithm+"-"+digest.Hex)
}

func (r Registry) cached(digest v1.Hash) (Unpacked, bool) {
	if info, err := os.Stat(r.place(digest)); r.CacheDir == "" || err != nil || !info.IsDir() {
		return Unpacked{}, false
	}
	cachedir.Touch(r.place(digest))
	return Unpacked{Dir: r.place(digest)}, true
}

// fetch unpacks beside the cache's entries and renames, so that an entry is whole or absent.
func (r Registry) fetch(ctx context.Context, found *remote.Descriptor) (Unpacked, error) {
	if u, ok := r.cached(found.Digest); ok {
		return u, nil
	}
	img, err := imageOf(found)
	if err != nil {
		return Unpacked{}, err
	}
	if !writable(r.CacheDir) {
		return unpackTemporary(ctx, img, "")
	}
	u, err := unpackTemporary(ctx, img, r.CacheDir)
	if err != nil || os.Rename(u.Dir, r.place(found.Digest)) != nil { // Another run was first.
		return u, err
	}
	trimming.Do(func() { cachedir.Trim(r.CacheDir, cacheLimit, time.Hour) })
	return Unpacked{Dir: r.place(found.Digest)}, nil
}

func imageOf(found *remote.Descriptor) (v1.Image, error) {
	if !found.MediaType.IsIndex() {
		return found.Image()
	}
	index, err := found.ImageIndex()
	if err != nil {
		return nil, err
	}
	return pick(index, "", 0)
}

func writable(dir string) bool {
	if dir == "" || os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	probe, err := os.MkdirTemp(dir, ".probe-")
	return err == nil && os.Remove(probe) == nil
}

func broke(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, errBodyCut)
}

// explain words the failures that people meet, and what to do about each.
func explain(ref name.Reference, login authn.Authenticator, err error) error {
	registry := ref.Context().RegistryStr()
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		switch refusal.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			cause := "the password is wrong, or it does not open such a repository"
			if login == authn.Anonymous {
				cause = "no login for it was found, or there is no such repository"
			}
			return fmt.Errorf("%s refused access (%s): %s; run \"podman login %[1]s\" or \"docker login %[1]s\"", registry, http.StatusText(refusal.StatusCode), cause)
		case http.StatusNotFound:
			return fmt.Errorf("not found: %s has no %s in %s", registry, ref.Identifier(), ref.Context().RepositoryStr())
		}
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the certificate of %s is not trusted (%w): give its authority with --ca-file, or put it in ~/.config/containers/certs.d/%[1]s/ca.crt", registry, untrusted.Err)
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		if failed.Op == "remote error" { // That is how crypto/tls gives the server's alert.
			return fmt.Errorf("cannot reach %s: it answers %w; if it wants a client certificate, put client.cert and client.key in ~/.config/containers/certs.d/%[1]s", registry, failed.Err)
		}
		return fmt.Errorf("cannot reach %s: %w", registry, failed.Err)
	}
	if errors.Is(err, http.ErrSchemeMismatch) || errors.Is(err, errPlainHTTP) {
		return fmt.Errorf("%s asks for plain HTTP, which would show your login to the network: "+
			"to allow that, give it a [[registry]] with insecure = true in registries.conf, as for Podman", registry)
	}
	return err
}
