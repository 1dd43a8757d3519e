package image

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/olmsim/olmsim/internal/document"
)

// keychain looks where Podman does, and then where Docker does. The library's own keychain reads
// Podman's files only on a machine that has none of Docker's.
var keychain = authn.NewMultiKeychain(podmanKeychain{}, authn.DefaultKeychain)

type podmanKeychain struct{}

func podmanFiles() []string {
	if file := os.Getenv("REGISTRY_AUTH_FILE"); file != "" {
		return []string{file}
	}
	home, _ := os.UserHomeDir()
	var files []string
	for _, dir := range []string{os.Getenv("XDG_RUNTIME_DIR"), cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))} {
		if filepath.IsAbs(dir) {
			files = append(files, filepath.Join(dir, "containers", "auth.json"))
		}
	}
	return files
}

// Resolve takes the most specific entry: Podman can log in to a repository or to any part of its path.
func (podmanKeychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	for _, file := range podmanFiles() {
		text, err := document.ReadSmallFile(file)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			continue
		}
		if err != nil {
			return nil, err
		}
		var logins struct {
			Auths map[string]authn.AuthConfig `json:"auths"`
		}
		if json.Unmarshal(text, &logins) != nil { // The error could quote a password.
			return nil, fmt.Errorf("%s is not a valid auth file", file)
		}
		for key := target.String(); key != "."; key = path.Dir(key) {
			if login := logins.Auths[key]; login.Username != "" || login.IdentityToken != "" {
				return authn.FromConfig(login), nil
			}
		}
	}
	return authn.Anonymous, nil
}
