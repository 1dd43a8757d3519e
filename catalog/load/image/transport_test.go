package image

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"go.podman.io/image/v5/pkg/sysregistriesv2"

	"github.com/olmsim/olmsim/internal/imagetest"
)

// A standIn answers for every host, in memory, as a registry that asks for a login.
type standIn struct {
	registry  http.Handler
	speaksTLS bool
	// realm, if set, is where it sends clients for a token. Storage is where it sends them for blobs.
	realm, storage string
	loginInClear   atomic.Bool
}

func (s *standIn) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == "https" && !s.speaksTLS {
		return nil, http.ErrSchemeMismatch
	}
	loggedIn := request.Header.Get("Authorization") != ""
	if loggedIn && request.URL.Scheme == "http" {
		s.loginInClear.Store(true)
	}
	w := httptest.NewRecorder()
	switch {
	case "http://"+request.URL.Host == s.storage:
		s.registry.ServeHTTP(w, request)
	case !loggedIn && s.realm != "":
		w.Header().Set("WWW-Authenticate", `Bearer realm="`+s.realm+`"`)
		w.WriteHeader(http.StatusUnauthorized)
	case !loggedIn:
		w.Header().Set("WWW-Authenticate", `Basic realm="r"`)
		w.WriteHeader(http.StatusUnauthorized)
	case s.storage != "" && strings.Contains(request.URL.Path, "/blobs/"):
		http.Redirect(w, request, s.storage+request.URL.Path, http.StatusTemporaryRedirect)
	default:
		s.registry.ServeHTTP(w, request)
	}
	response := w.Result()
	response.Request = request
	return response, nil
}

func setFile(t *testing.T, variable, content string) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(variable, name)
}

func TestPlainHTTPOnlyWhereItIsAllowed(t *testing.T) {
	imagetest.Isolate(t)
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(handler)
	defer server.Close()
	imagetest.Push(t, server.Listener.Addr().String()+"/team/index:v1",
		imagetest.Image(t, configsLabel, []imagetest.File{{Name: "configs/a.json", Content: "{}"}}))
	setFile(t, "CONTAINERS_REGISTRIES_CONF", "[[registry]]\nlocation = \"10.0.0.9:5000\"\ninsecure = true\n")
	sysregistriesv2.InvalidateCache()

	for _, c := range []struct {
		name, host     string
		network        *standIn
		pulls, inClear bool
	}{
		{"a private address", "10.0.0.5:5000", &standIn{}, false, false},
		{"another private address", "192.168.1.5", &standIn{}, false, false},
		{"a name", "registry.example.com", &standIn{}, false, false},
		{"a name that a proxy would get", "registry.localhost:5000", &standIn{}, false, false},
		{"a token server beyond loopback", "localhost:5000", &standIn{realm: "http://tokens.example.com/token"}, false, false},
		{"a private address with TLS", "10.0.0.5:5000", &standIn{speaksTLS: true}, true, false},
		{"blobs in plain storage", "registry.example.com", &standIn{speaksTLS: true, storage: "http://blobs.example.org"}, true, false},
		{"marked insecure", "10.0.0.9:5000", &standIn{}, true, true},
		{"loopback", "127.0.0.1:5000", &standIn{}, true, true},
	} {
		setFile(t, "REGISTRY_AUTH_FILE", `{"auths": {"`+c.host+`": {"auth": "dXNlcjpzZWNyZXQ="}}}`)
		c.network.registry = handler
		u, err := Registry{network: c.network}.Pull(t.Context(), c.host+"/team/index:v1")
		u.Close()
		if (err == nil) != c.pulls || err != nil && !strings.Contains(err.Error(), "insecure = true") {
			t.Errorf("%s: got %v", c.name, err)
		}
		if got := c.network.loginInClear.Load(); got != c.inClear {
			t.Errorf("%s: the login was sent in the clear: %t", c.name, got)
		}
	}
}
