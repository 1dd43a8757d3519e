package collect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // for a kubeconfig with that auth-provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// pageSize is small because a CRD or a CSV can take a megabyte.
const pageSize = "100"

// A server is a cluster's API server. The only request that it can make is a GET.
type server struct {
	client *rest.RESTClient
	host   string
	// namespace is the one to fall back on where listing all is not allowed.
	namespace string
	// timeout is what reading the cluster was given, or 0. A later list of custom resources gets the same.
	timeout time.Duration
}

// Live reads a cluster as kubectl would find it. The file and the context may be empty.
// What it is not allowed to list becomes a gap in the profile.
func (s *Snapshot) Live(ctx context.Context, kubeconfig, contextName string) error {
	srv, err := connect(kubeconfig, contextName)
	if err != nil {
		return err
	}
	s.live, s.server = true, srv
	if deadline, has := ctx.Deadline(); has {
		srv.timeout = time.Until(deadline)
	}
	if err := s.readServer(ctx, srv); err != nil {
		switch {
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case apierrors.IsUnauthorized(err):
			err = errors.New("the credentials were refused (Unauthorized): log in again")
		}
		return fmt.Errorf("reading the cluster at %s: %w", srv.host, err)
	}
	return nil
}

func connect(kubeconfig, contextName string) (*server, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = kubeconfig, nil
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: contextName})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster to read: give --kubeconfig, files of kubectl's output, or --kube")
	}
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	config = dynamic.ConfigFor(config)
	config.UserAgent, config.QPS, config.Burst, config.WarningHandler = "olmsim", 50, 100, rest.NoWarnings{}
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	namespace, _, err := loader.Namespace()
	return &server{client: client, host: client.Get().URL().Host, namespace: namespace}, err
}

func (srv *server) get(ctx context.Context, path string, params url.Values) ([]byte, error) {
	request := srv.client.Get().AbsPath(path).SetHeader("Accept", "application/json")
	for name, value := range params {
		request.Param(name, value[0])
	}
	return request.Do(ctx).Raw()
}

func getJSON[T any](ctx context.Context, srv *server, path string) (T, error) {
	var value T
	body, err := srv.get(ctx, path, nil)
	if err == nil && json.Unmarshal(body, &value) != nil {
		err = fmt.Errorf("%s is not the answer of a Kubernetes API server", path)
	}
	return value, err
}

func (s *Snapshot) readServer(ctx context.Context, srv *server) error {
	info, err := getJSON[version.Info](ctx, srv, "/version")
	if err != nil {
		return err
	}
	if err := s.kube.set(cluster.ParseKubeVersion, info.GitVersion, srv.host); err != nil {
		return err
	}
	if err := s.discover(ctx, srv); apierrors.IsForbidden(err) {
		s.gapf("not allowed to list the cluster's APIs")
	} else if err != nil {
		return err
	}
	for _, k := range kinds {
		if k.resource == "" {
			continue
		}
		if err := s.list(ctx, srv, k); err != nil {
			return fmt.Errorf("listing %s: %w", k.resource, err)
		}
	}
	if err := s.readNamedCopies(ctx, srv); err != nil {
		return err
	}
	if err := s.listDeployments(ctx, srv); err != nil {
		return err
	}
	return s.listPackages(ctx, srv)
}

func apiPath(groupVersion string) string {
	if groupVersion == "v1" {
		return "/api/v1"
	}
	return "/apis/" + groupVersion
}

func (s *Snapshot) discover(ctx context.Context, srv *server) error {
	groups, err := getJSON[metav1.APIGroupList](ctx, srv, "/apis")
	if err != nil {
		return err
	}
	groupVersions := []string{"v1"}
	for _, g := range groups.Groups {
		for _, v := range g.Versions {
			groupVersions = append(groupVersions, v.GroupVersion)
		}
	}
	lists := make([]metav1.APIResourceList, len(groupVersions))
	var requests errgroup.Group
	requests.SetLimit(8)
	for i, each := range groupVersions {
		requests.Go(func() error {
			// An aggregated API that is down is still listed, with its kinds unknown.
			lists[i], _ = getJSON[metav1.APIResourceList](ctx, srv, apiPath(each))
			return ctx.Err()
		})
	}
	if err := requests.Wait(); err != nil {
		return err
	}
	s.groupVersions = append(s.groupVersions, groupVersions...)
	for i, list := range lists {
		for _, resource := range list.APIResources {
			if !strings.Contains(resource.Name, "/") {
				s.apis = append(s.apis, catalog.APIOf(groupVersions[i], resource.Kind))
			}
		}
	}
	return nil
}

// pathOf returns the URL path of a kind, in one namespace or in all. It is empty if the cluster
// does not serve the kind.
func (s *Snapshot) pathOf(k kind, namespace string) (string, catalog.API) {
	api := k.api
	if !slices.Contains(s.apis, api) {
		otherVersion := slices.IndexFunc(s.apis, k.is)
		discovered := len(s.apis) > 0
		switch {
		case otherVersion >= 0:
			api = s.apis[otherVersion]
		case discovered && !slices.Contains(s.groupVersions, api.GroupVersion()):
			return "", api
		}
	}
	if namespace == "" {
		return path.Join(apiPath(api.GroupVersion()), k.resource), api
	}
	return path.Join(apiPath(api.GroupVersion()), "namespaces", namespace, k.resource), api
}

// list reads every object of a kind or, failing that, those of the context's own namespace.
func (s *Snapshot) list(ctx context.Context, srv *server, k kind) error {
	err := s.listIn(ctx, srv, k, "")
	if !apierrors.IsForbidden(err) {
		return err
	}
	if k.namespaced {
		if err := s.listIn(ctx, srv, k, srv.namespace); !apierrors.IsForbidden(err) {
			s.gapf("not allowed to list %s outside namespace %s", k.resource, srv.namespace)
			return err
		}
	}
	s.refusef(k, "", "not allowed to list %s", k.resource)
	return nil
}

// listIn reads the objects of a kind in one namespace, or in all if that is empty.
func (s *Snapshot) listIn(ctx context.Context, srv *server, k kind, namespace string) error {
	if path, api := s.pathOf(k, namespace); path != "" {
		params := url.Values{}
		if api.Kind == csvKind && namespace == "" { // An operator for all namespaces has a copy in each.
			params.Set("labelSelector", "!"+v1alpha1.CopiedLabelKey)
		}
		err := s.readList(ctx, srv, path, params, api)
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	s.listedLive.add(k.api.Kind, namespace)
	return nil
}

// readNamedCopies looks for the copied CSVs that Subscriptions name, since the list left copies out.
func (s *Snapshot) readNamedCopies(ctx context.Context, srv *server) error {
	if !s.listedLive.has(csvKind, "") {
		return nil
	}
	csvs, _ := kindOf(catalog.API{Group: v0Group, Kind: csvKind})
	for _, sub := range s.subscriptions.sorted() {
		for _, named := range sub.namedCSVs() {
			path, api := s.pathOf(csvs, named.namespace)
			if _, found := s.csvs[named]; found || path == "" {
				continue
			}
			params := url.Values{"fieldSelector": {fields.OneTermEqualSelector("metadata.name", named.name).String()}}
			if err := s.readPages(ctx, srv, path, params, api); err != nil {
				return fmt.Errorf("looking for the CSV %s in namespace %s: %w", named.name, named.namespace, err)
			}
		}
	}
	return nil
}

// readList starts a list again if the server has forgotten where its last page ended.
func (s *Snapshot) readList(ctx context.Context, srv *server, path string, params url.Values, api catalog.API) error {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		// The set for this kind is still nil, so the copy does not share it.
		before := *s
		err := s.readPages(ctx, srv, path, maps.Clone(params), api)
		expired := apierrors.IsResourceExpired(err) || apierrors.IsGone(err)
		if !expired || attempt == attempts {
			return err
		}
		*s = before
	}
}

func (s *Snapshot) readPages(ctx context.Context, srv *server, path string, params url.Values, api catalog.API) error {
	return srv.eachPage(ctx, path, params, func(page document.Value) error {
		recognised, err := s.readObject(page, api)
		if !recognised {
			return page.Errorf("not a list of %ss", api.Kind)
		}
		return err
	})
}

func (srv *server) eachPage(ctx context.Context, path string, params url.Values, visit func(document.Value) error) error {
	params.Set("limit", pageSize)
	for {
		body, err := srv.get(ctx, path, params)
		if err != nil {
			return err
		}
		var next string
		err = document.Each(path, body, func(page document.Value) error {
			next, _ = document.Decode[string](page.Field("metadata").Field("continue"))
			return visit(page)
		})
		if err != nil || next == "" {
			return err
		}
		params.Set("continue", next)
	}
}
