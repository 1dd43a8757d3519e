package collect

import (
	"context"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// namesCustomGroup matches YAML with an apiVersion whose group has a dot, as that of every CRD has.
var namesCustomGroup = regexp.MustCompile(`(?m)^[ -]{0,4}apiVersion: ["']?[a-z0-9-]+\.`)

// neverCustom are groups with a dot that no operator defines, and of which a must-gather has much.
var neverCustom = []string{v0Group, "rbac.authorization.k8s.io", "events.k8s.io", "discovery.k8s.io"}

// keepsResourcesOf reports whether objects of an API, which no profile is made from, may be custom resources that are wanted.
func (s *Snapshot) keepsResourcesOf(api catalog.API) bool {
	return s.KeepResources && api.Kind != "" && strings.Contains(api.Group, ".") && !slices.Contains(neverCustom, api.Group)
}

func resourceOf(api catalog.API, v document.Value) cluster.Resource {
	metadata := v.Field("metadata")
	return cluster.Resource{
		API:       api,
		Namespace: textOf(metadata.Field("namespace")),
		Name:      textOf(metadata.Field("name")),
		JSON:      slices.Clone(v.JSON()),
	}
}

func (s *Snapshot) addResources(p *cluster.Profile) {
	if !s.KeepResources {
		return
	}
	p.Resources = &cluster.Resources{Dumped: s.resources}
	if s.server != nil {
		p.Resources.List = s.server.listResources
	}
}

func (srv *server) listResources(ctx context.Context, crd string, api catalog.API) ([]cluster.Resource, error) {
	if srv.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, srv.timeout)
		defer cancel()
	}
	plural, _, _ := strings.Cut(crd, ".")
	var all []cluster.Resource
	err := srv.eachPage(ctx, path.Join(apiPath(api.GroupVersion()), plural), url.Values{}, func(page document.Value) error {
		items, err := page.Field("items").Items()
		for _, item := range items {
			all = append(all, resourceOf(api, item))
		}
		return err
	})
	return all, err
}
