package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/internal/imagetest"
)

func writeBelow(t *testing.T, dir, name, text string) string {
	t.Helper()
	file := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return file
}

// pushPackage pushes a catalog of one package, and returns its digest.
func pushPackage(t *testing.T, ref, pkg string, options ...remote.Option) string {
	image := imagetest.Image(t, imagetest.ConfigsLabel, []imagetest.File{{Name: "configs/c.json", Content: fbctest.JSON(pkg + "/stable: 1.0.0")}})
	imagetest.Push(t, ref, image, options...)
	digest, err := image.Digest()
	if err != nil {
		t.Fatal(err)
	}
	return digest.String()
}

// expectGraph looks for a text in what graph writes to either stream.
func expectGraph(t *testing.T, want string, args ...string) {
	t.Helper()
	stdout, stderr, _ := olmsim(t, append([]string{"graph", "--no-cache"}, args...)...)
	if got := strings.Join(strings.Fields(stdout+stderr), " "); !strings.Contains(got, want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

const registriesConf = ".config/containers/registries.conf"

func TestMirrorsOfRegistriesConf(t *testing.T) {
	source, mirror := realRegistry(t), realRegistry(t)
	pushPackage(t, source+"/team/index:v1", "original")
	digest := pushPackage(t, mirror+"/copy/index:v1", "copied")
	rule := fmt.Sprintf("[[registry]]\nlocation = %q\n%%s\n[[registry.mirror]]\nlocation = %q\n[[registry.mirror]]\nlocation = %q\n",
		source+"/team", mirror+"/lacking", mirror+"/copy")
	for _, c := range []struct{ name, setting, image, want string }{
		{"the first mirror that has it", "", ":v1", "copied / stable"},
		{"a tag passes a digest mirror by", "mirror-by-digest-only = true", ":v1", "original / stable"},
		{"a digest does not", "mirror-by-digest-only = true", "@" + digest, "copied / stable"},
		{"a blocked source has mirrors", "blocked = true", ":v1", "copied / stable"},
		{"a blocked source is not read", "blocked = true\nmirror-by-digest-only = true", ":v1", "are blocked"},
		{"every failure is told", "", ":v2", "has no v2 in copy/index; then not found: " + source},
		{"a file that does not parse", "[", ":v1", "registries.conf"},
	} {
		t.Run(c.name, func(t *testing.T) {
			writeBelow(t, imagetest.Isolate(t), registriesConf, fmt.Sprintf(rule, c.setting))
			expectGraph(t, c.want, source+"/team/index"+c.image)
		})
	}
}

func TestMirrorsOfAProfile(t *testing.T) {
	source, mirror := realRegistry(t), realRegistry(t)
	home := imagetest.Isolate(t)
	pushPackage(t, source+"/team/index:v1", "original")
	digest := pushPackage(t, mirror+"/copy/index:v1", "copied")
	rule := func(from, to, more string) string {
		return fmt.Sprintf("{source: '%s%s', mirrors: ['%s%s'], %s}", source, from, mirror, to, more)
	}
	for _, c := range []struct{ rules, image, want string }{
		{rule("/team", "/copy", ""), "@" + digest, "copied / stable"},
		{rule("/team", "/copy", ""), ":v1", "original / stable"},
		{rule("/team", "/copy", "byTag: true"), ":v1", "copied / stable"},
		{rule("/te", "/copy", "byTag: true"), ":v1", "original / stable"},
		{rule("/team", "/lacking", "byTag: true"), ":v1", "original / stable"},
		{rule("/team", "/lacking", "byTag: true, neverContactSource: true"), ":v1", "has no v1 in lacking/index"},
		{rule("/team/index", "/copy/index", "byTag: true") + ", " + rule("", "/lacking", "byTag: true"), ":v1", "copied / stable"},
	} {
		profile := writeBelow(t, home, "p.yaml", "{apiVersion: olmsim/v1, kind: ClusterProfile, openshiftVersion: '4.18', imageMirrors: ["+c.rules+"]}")
		expectGraph(t, c.want, source+"/team/index"+c.image, "--profile", profile)
	}
}

func TestMirrorSetsOfADumpReachEveryCommand(t *testing.T) {
	source, mirror := realRegistry(t), realRegistry(t)
	home := imagetest.Isolate(t)
	pushPackage(t, source+"/team/index:v1", "original")
	pushPackage(t, mirror+"/copy/index:v1", "copied")
	dump := writeBelow(t, home, "dump.yaml", fmt.Sprintf("{apiVersion: config.openshift.io/v1, kind: ImageTagMirrorSet, metadata: {name: tags}, "+
		"spec: {imageTagMirrors: [{source: '%s/team', mirrors: ['%s/copy']}]}}", source, mirror))
	text, _, _ := olmsim(t, "profile", dump, "--openshift", "4.18")
	profile, image := writeBelow(t, home, "p.yaml", text), source+"/team/index:v1"
	scenario := writeBelow(t, home, "s.yaml", fmt.Sprintf("{apiVersion: olmsim/v1, kind: Scenario, name: s, catalogs: [{path: %q}], "+
		"cluster: {profile: p.yaml}, subscriptions: [copied], steps: [{do: settle, expect: {head: [copied]}}]}", image))

	for _, c := range []struct{ command, want string }{
		{"plan IMAGE --subscribe copied --profile PROFILE", "copied"},
		{"check IMAGE --package copied --profile PROFILE", "No findings"},
		{"test " + scenario, "1 scenario passed"},
		// What to mirror is asked of the source, and a catalog on the mirror is not taken for the whole.
		{"plan IMAGE --subscribe original --profile PROFILE -o imageset", "catalog: " + image},
		{"plan " + mirror + "/copy/index:v1 --subscribe copied --profile PROFILE -o imageset", "give index=" + image + " for the whole"},
	} {
		args := strings.Fields(strings.NewReplacer("IMAGE", image, "PROFILE", profile).Replace(c.command))
		if stdout, stderr, code := olmsim(t, append(args, "--no-cache")...); code != 0 || !strings.Contains(stdout+stderr, c.want) {
			t.Errorf("%s: exit code %d\n%s%s", c.command, code, stderr, stdout)
		}
	}
}

func TestLoginsAtARealRegistry(t *testing.T) {
	// This is the bcrypt hash of "right".
	passwords := writeBelow(t, t.TempDir(), "htpasswd", "user:$2b$04$abcdefghijklmnopqrstuuFmEfrkTQnczNzw475xE2VhDrK1uwJiC\n")
	host := configuredRegistry(t, "", fmt.Sprintf("auth: {htpasswd: {realm: test, path: %q}}", passwords))
	pushPackage(t, host+"/team/index:v1", "private", remote.WithAuth(&authn.Basic{Username: "user", Password: "right"}))

	helpers := t.TempDir()
	writeBelow(t, helpers, "docker-credential-test", "#!/bin/sh\necho '{\"Username\": \"user\", \"Secret\": \"right\"}'\n")
	t.Setenv("PATH", helpers+string(os.PathListSeparator)+os.Getenv("PATH"))
	auths := func(key, password string) string {
		return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, key, base64.StdEncoding.EncodeToString([]byte("user:"+password)))
	}
	const podman, docker, read = ".config/containers/auth.json", ".docker/config.json", "private / stable"
	for _, c := range []struct{ name, file, text, want string }{
		{"a host", podman, auths(host, "right"), read},
		{"a URL", podman, auths("https://"+host, "right"), read},
		{"a URL with a path", podman, auths("https://"+host+"/v2/", "right"), read},
		{"a namespace", podman, auths(host+"/team", "right"), read},
		{"credHelpers", podman, fmt.Sprintf(`{"credHelpers": {%q: "test"}}`, host), read},
		{"XDG_RUNTIME_DIR", "containers/auth.json", auths(host, "right"), read},
		{"REGISTRY_AUTH_FILE", "pull-secret.json", auths(host, "right"), read},
		{"credential-helpers", registriesConf, `credential-helpers = ["test"]`, read},
		{"Docker's file", docker, auths(host, "right"), read},
		{"Docker's credHelpers", docker, fmt.Sprintf(`{"credHelpers": {%q: "test"}}`, host), read},
		{"DOCKER_CONFIG", "elsewhere/config.json", auths(host, "right"), read},
		{".dockercfg", ".dockercfg", strings.TrimSuffix(strings.TrimPrefix(auths(host, "right"), `{"auths": `), "}"), read},
		{"Docker's credsStore", docker, `{"credsStore": "test"}`, read},
		{"another namespace", podman, auths(host+"/other", "right"), "no login for it was found"},
		{"a wrong password", podman, auths(host, "wrong"), "the password is wrong"},
		{"a file that does not parse", podman, "{", "auth.json"},
	} {
		t.Run(c.name, func(t *testing.T) {
			home := imagetest.Isolate(t)
			writeBelow(t, home, docker, "{}")
			switch file := writeBelow(t, home, c.file, c.text); c.name {
			case "REGISTRY_AUTH_FILE":
				t.Setenv(c.name, file)
			case "DOCKER_CONFIG":
				t.Setenv(c.name, filepath.Dir(file))
			}
			expectGraph(t, c.want, host+"/team/index:v1")
		})
	}
}

func TestCertificatesOfARealRegistry(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // Its certificate is for 127.0.0.1.
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	dir, certificate := t.TempDir(), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))
	host := configuredRegistry(t, fmt.Sprintf("tls: {certificate: %q, key: %q}", writeBelow(t, dir, "tls.crt", certificate),
		writeBelow(t, dir, "tls.key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))), "")
	pushPackage(t, host+"/index:v1", "secure", remote.WithTransport(lender.Client().Transport))

	for _, c := range []struct{ name, file, text, want string }{
		{"certs.d", ".config/containers/certs.d/" + host + "/ca.crt", certificate, "secure / stable"},
		{"certs.d of another host", ".config/containers/certs.d/other/ca.crt", certificate, "is not trusted"},
		{"insecure", registriesConf, fmt.Sprintf("[[registry]]\nlocation = %q\ninsecure = true", host), "secure / stable"},
	} {
		t.Run(c.name, func(t *testing.T) {
			writeBelow(t, imagetest.Isolate(t), c.file, c.text)
			expectGraph(t, c.want, host+"/index:v1")
		})
	}
}

func TestAClientCertificateAtARealRegistry(t *testing.T) {
	// One certificate is the authority's, the server's and the client's.
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true,
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	plainKey, keyErr := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(err, keyErr); err != nil {
		t.Fatal(err)
	}
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: plainKey}))
	dir := t.TempDir()
	host := configuredRegistry(t, fmt.Sprintf("tls: {certificate: %q, key: %q, clientcas: [%[1]q]}",
		writeBelow(t, dir, "tls.crt", certificate), writeBelow(t, dir, "tls.key", key)), "")
	own := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: private}}}
	own.RootCAs.AppendCertsFromPEM([]byte(certificate))
	pushPackage(t, host+"/index:v1", "mutual", remote.WithTransport(&http.Transport{TLSClientConfig: own}))

	certs := filepath.Join(imagetest.Isolate(t), ".config/containers/certs.d", host)
	writeBelow(t, certs, "ca.crt", certificate)
	expectGraph(t, "cannot reach "+host, host+"/index:v1")
	writeBelow(t, certs, "client.cert", certificate)
	writeBelow(t, certs, "client.key", key)
	expectGraph(t, "mutual / stable", host+"/index:v1")
}
