package image

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"

	"go.podman.io/image/v5/pkg/tlsclientconfig"
	"go.podman.io/storage/pkg/configfile"
	"go.podman.io/storage/pkg/unshare"

	"github.com/olmsim/olmsim/internal/document"
)

// tlsConfig has the authorities of CAFile, and the authorities and client certificates of certs.d.
func (r Registry) tlsConfig(e endpoint) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: e.insecure}
	if r.CAFile != "" {
		pem, err := document.ReadSmallFile(r.CAFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", r.CAFile)
		}
	}
	dir, err := certificateDir(e.host())
	if err != nil || dir == "" {
		return config, err
	}
	if err := tlsclientconfig.SetupCertificates(dir, config); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return config, nil
}

// certificateDir returns the first certs.d/HOST that exists, in Podman's places and then in Docker's, or "".
func certificateDir(host string) (string, error) {
	certs := &configfile.File{Name: "certs", Extension: "d", DoNotUseExtensionForConfigName: true, UserId: unshare.GetRootlessUID()}
	places, err := configfile.GetSearchPaths(certs)
	if err != nil {
		return "", err
	}
	for _, parent := range append(places.DropInDirectories, "/etc/docker/certs.d") {
		if _, err := os.Stat(filepath.Join(parent, host)); err == nil {
			return filepath.Join(parent, host), nil
		}
	}
	return "", nil
}
