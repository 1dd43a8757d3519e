package image

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/google/go-containerregistry/pkg/authn"
	"go.podman.io/image/v5/pkg/docker/config"
	"go.podman.io/image/v5/types"
)

// login returns the login that Podman would use. Failing that it returns Docker's, since Podman
// reads Docker's file but not the credsStore that it may name.
func (e endpoint) login(ctx context.Context) (authn.Authenticator, error) {
	system := &types.SystemContext{AuthFilePath: os.Getenv("REGISTRY_AUTH_FILE")}
	found, err := config.GetCredentialsForRef(system, e.named)
	if err != nil && !errors.Is(err, fs.ErrPermission) { // Another user's XDG_RUNTIME_DIR is common after su.
		return nil, fmt.Errorf("cannot look up the login for %s: %w", e.host(), err)
	}
	if found != (types.DockerAuthConfig{}) {
		return authn.FromConfig(authn.AuthConfig{Username: found.Username, Password: found.Password, IdentityToken: found.IdentityToken}), nil
	}
	return authn.Resolve(ctx, authn.DefaultKeychain, e.ref.Context())
}
