package collect

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/kubetest"
	"github.com/olmsim/olmsim/internal/shared"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, text, 0o600))
	return path
}

func profileText(t *testing.T, s *Snapshot) string {
	p, err := s.Profile()
	must(t, err)
	text, err := p.YAML()
	must(t, err)
	return string(text)
}

func liveProfile(t *testing.T, kubeconfig []byte) string {
	var s Snapshot
	must(t, s.Live(t.Context(), writeFile(t, kubeconfig), ""))
	return profileText(t, &s)
}

func expectLines(t *testing.T, text string, want ...string) {
	t.Helper()
	for _, line := range want {
		if !strings.Contains(text, line) {
			t.Errorf("lacks %q:\n%s", line, text)
		}
	}
}

func TestRecordedDumps(t *testing.T) {
	var s Snapshot
	must(t, s.Path(shared.Path(t, "kube/kubectl")))
	text := profileText(t, &s)
	expectLines(t, text, "kubeVersion: v1.33.4", "architectures: [amd64, arm64]", "served: [v1, v1beta1], stored: [v1]", "priority: -400", "approval: Manual")
	if strings.Contains(text, "must-not-reach") || strings.Contains(text, "namespace: default") || strings.Count(text, "\n") > 35 {
		t.Errorf("holds a secret or a copied CSV, or is long:\n%s", text)
	}
}

func TestRealServerGivesWhatItsDumpsGive(t *testing.T) {
	env := kubetest.Start(t)
	admin, err := env.AddUser(envtest.User{Name: "admin", Groups: []string{"system:masters"}}, nil)
	must(t, err)
	control, err := admin.Kubectl()
	must(t, err)
	kubectl := func(args ...string) []byte {
		stdout, stderr, err := control.Run(args...)
		if err != nil {
			message, _ := io.ReadAll(stderr)
			t.Fatalf("kubectl %s: %v: %s", args, err, message)
		}
		out, _ := io.ReadAll(stdout)
		return out
	}
	kubectl("create", "-f", "testdata/objects.yaml")
	kubectl("patch", "-n", "team-a", "subscription/my-app", "--subresource", "status", "--type", "merge",
		"-p", `{"status":{"installedCSV":"app.v1.0.0","lastUpdated":"2026-01-01T00:00:00Z"}}`)
	kubectl("patch", "-n", "team-a", "csv/app.v1.0.0", "--subresource", "status", "--type", "merge", "-p", `{"status":{"phase":"Succeeded"}}`)
	kubectl("patch", "-n", "default", "subscription/beside-a-copy", "--subresource", "status", "--type", "merge",
		"-p", `{"status":{"currentCSV":"app.v1.0.0","lastUpdated":"2026-01-01T00:00:00Z"}}`)
	var nodes []byte // more than a page, with another architecture on the last
	for i := range 101 {
		nodes = fmt.Appendf(nodes, "---\n{apiVersion: v1, kind: Node, metadata: {name: n%03d, labels: {kubernetes.io/arch: %s}}}\n", i, []string{"amd64", "s390x"}[i/100])
	}
	kubectl("create", "-f", writeFile(t, nodes))

	var dumps Snapshot
	for _, command := range []string{"version", "api-resources", "api-versions", "get -A -o yaml csv,subscriptions,installplans,catalogsources,operatorgroups,operatorconditions,crds,nodes"} {
		must(t, dumps.Read(command, bytes.NewReader(kubectl(strings.Fields(command)...))))
	}
	kubeconfig, err := admin.KubeConfig()
	must(t, err)
	live := liveProfile(t, kubeconfig)
	// Only a live read knows that it has seen the whole cluster.
	objects, listed, _ := strings.Cut(live, "listed:")
	if strings.Contains(listed, "namespaces:") || !strings.Contains(listed, "OperatorCondition") {
		t.Errorf("listed:%s", listed)
	}
	if want, _, _ := strings.Cut(profileText(t, &dumps), "listed:"); objects != want {
		t.Errorf("live:\n%s\nfrom dumps:\n%s", live, want)
	}
	expectLines(t, live, "architectures: [amd64, s390x]", "phase: Succeeded", "name: my-app", "{name: own, namespace: team-a, targets: [team-a]}",
		"{bundle: app.v1.0.0, namespace: default, from: team-a}", "notUpgradeable: {message: not today, override: true}",
		"{name: install-abcde, namespace: team-a, bundles: [app.v1.1.0]}")
	if strings.Contains(live, "hunter2") || strings.Contains(live, "namespace: kube-public") {
		t.Errorf("holds a secret or a copied CSV:\n%s", live)
	}

	withResources := Snapshot{KeepResources: true}
	must(t, withResources.Live(t.Context(), writeFile(t, kubeconfig), ""))
	p, err := withResources.Profile()
	must(t, err)
	plans, err := p.Resources.List(t.Context(), "installplans."+v0Group, catalog.APIOf(v0Group+"/v1alpha1", installPlanKind))
	if err != nil || len(plans) != 1 || plans[0].Name != "install-abcde" || len(p.Resources.Dumped) > 0 {
		t.Errorf("got %v and %v, beside %v", plans, err, p.Resources.Dumped)
	}

	viewer, err := env.AddUser(envtest.User{Name: "viewer"}, nil)
	must(t, err)
	kubeconfig, err = viewer.KubeConfig()
	must(t, err)
	expectLines(t, liveProfile(t, kubeconfig),
		"{kinds: [Subscription], namespaces: [default]}", "not allowed to list nodes", "not allowed to list subscriptions outside namespace default", "not allowed to list clusterserviceversions\n")
}

func TestServerThatFails(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"the credentials were refused":              func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"not the answer of a Kubernetes API server": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"too slow": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		var methods []string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			methods = append(methods, r.Method)
			handler(w, r)
		}))
		kubeconfig := writeFile(t, fmt.Appendf(nil,
			"{clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: x, context: {cluster: c}}]}", server.URL))
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, errors.New("too slow"))
		err := new(Snapshot).Live(ctx, kubeconfig, "x")
		cancel()
		server.Close()
		if err == nil || !strings.Contains(err.Error(), want) || !slices.Equal(methods, []string{http.MethodGet}) {
			t.Errorf("got %v after %s, want %s", err, methods, want)
		}
	}
}

func TestOIDCAndExpiredPageToken(t *testing.T) {
	claims := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp": %d}`, time.Now().Add(time.Hour).Unix()))
	token := "e30." + claims + ".c2ln"
	page := func(name, next string) string {
		return fmt.Sprintf(`{"kind": "List", "metadata": {"continue": %q}, "items": [{"apiVersion": "operators.coreos.com/v1alpha1",
			"kind": "Subscription", "metadata": {"name": %q}, "spec": {"name": %[2]q}}]}`, next, name)
	}
	expired := false
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch next := r.URL.Query().Get("continue"); {
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/version" || r.URL.Path == "/apis":
			_, _ = io.WriteString(w, `{"gitVersion": "v1.30.2"}`)
		case !strings.HasSuffix(r.URL.Path, "/subscriptions"):
			w.WriteHeader(http.StatusNotFound)
		case next == "old":
			expired = true
			w.WriteHeader(http.StatusGone)
		case !expired:
			_, _ = io.WriteString(w, page("deleted", "old"))
		case next == "":
			_, _ = io.WriteString(w, page("first", "new"))
		default:
			_, _ = io.WriteString(w, page("second", ""))
		}
	}))
	defer server.Close()
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	text := liveProfile(t, fmt.Appendf(nil, `{current-context: x, contexts: [{name: x, context: {cluster: c, user: u}}],
		clusters: [{name: c, cluster: {server: %q, certificate-authority-data: %q}}],
		users: [{name: u, user: {auth-provider: {name: oidc, config: {idp-issuer-url: %[1]q, client-id: olmsim, id-token: %[3]q}}}}]}`,
		server.URL, authority, token))
	expectLines(t, text, "package: first", "package: second")
	if strings.Contains(text, "deleted") {
		t.Errorf("holds an object of the list that expired:\n%s", text)
	}
}
