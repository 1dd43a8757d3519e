package check

import (
	"cmp"
	"iter"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"golang.org/x/sync/errgroup"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/check/internal/crd"
	"github.com/olmsim/olmsim/resolver/check/internal/workload"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// contents is a bundle's manifests, read.
type contents struct {
	*catalog.Bundle
	crds      []placedCRD
	workloads []placedWorkload
	access    access
}

type placedCRD struct {
	*parsedCRD
	name     string
	position catalog.Position
}

// A parsedCRD is shared by all the bundles that have the same text, as most releases do.
type parsedCRD struct {
	// CRD is nil if the text cannot be read, and refusals then says why.
	*crd.CRD
	refusals func() []crd.Refusal
}

type placedWorkload struct {
	*workload.Workload
	position catalog.Position
}

// crd returns the readable definition with the given name, or nil. Of two copies the last wins.
func (c *contents) crd(name string) *placedCRD {
	for i, each := range slices.Backward(c.crds) {
		if each.name == name && each.CRD != nil {
			return &c.crds[i]
		}
	}
	return nil
}

// definitions yields each readable definition once.
func (c *contents) definitions() iter.Seq[*placedCRD] {
	return func(yield func(*placedCRD) bool) {
		for i := range c.crds {
			if each := &c.crds[i]; c.crd(each.name) == each && !yield(each) {
				return
			}
		}
	}
}

// plain reports whether the manifests are applied without OLM.
func (c *contents) plain() bool { return c.Manifests[0].Direct }

const manifestsAtHand = "manifests (see --bundles and --pull)"

func hasManifests(b *catalog.Bundle) bool {
	return len(b.Manifests) > 0 && b.Manifests[0].Content != nil
}

// A library reads each bundle's manifests once.
type library struct {
	bundles  map[*catalog.Bundle]*contents
	crds     map[string]*parsedCRD
	compared map[[2]*crd.CRD][]crd.Narrowing
}

func newLibrary() *library {
	return &library{map[*catalog.Bundle]*contents{}, map[string]*parsedCRD{}, map[[2]*crd.CRD][]crd.Narrowing{}}
}

// contentsOf returns nil for a bundle whose manifests are not at hand.
func (l *library) contentsOf(b *catalog.Bundle) *contents {
	if !hasManifests(b) || l.bundles[b] != nil {
		return l.bundles[b]
	}
	c := &contents{Bundle: b}
	l.bundles[b] = c
	for _, m := range b.Manifests {
		doc := document.Of(m.Position.File, m.Position.Line, m.Content)
		switch {
		case m.API.Kind == "CustomResourceDefinition":
			c.crds = append(c.crds, placedCRD{l.parseCRD(m), m.Name, m.Position})
		case m.API.Kind == v1alpha1.ClusterServiceVersionKind:
			c.readInstallStrategy(doc.Field("spec"))
		case c.access.read(m, doc):
		default:
			if w := workload.Parse(m.API.GroupVersion(), m.API.Kind, m.Name, m.Content); w != nil {
				c.workloads = append(c.workloads, placedWorkload{w, m.Position})
			}
		}
	}
	return c
}

func (l *library) parseCRD(m catalog.Manifest) *parsedCRD {
	if known := l.crds[string(m.Content)]; known != nil {
		return known
	}
	parsed := &parsedCRD{}
	if definition, err := crd.Parse(m.API.Version, m.Content); err != nil {
		parsed.refusals = func() []crd.Refusal { return []crd.Refusal{{Text: err.Error()}} }
	} else {
		parsed.CRD, parsed.refusals = definition, sync.OnceValue(definition.Refusals)
	}
	l.crds[string(m.Content)] = parsed
	return parsed
}

// validateAll validates the definitions that have been read, on every core.
func (l *library) validateAll() {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, each := range l.crds {
		workers.Go(func() error {
			each.refusals()
			return nil
		})
	}
	_ = workers.Wait()
}

func (c *contents) readInstallStrategy(spec document.Value) {
	install := spec.Field("install").Field("spec")
	c.access.readPermissions(install)
	deployments, _ := install.Field("deployments").Items()
	for _, d := range deployments {
		name, _ := document.Decode[string](d.Field("name"))
		w := workload.Parse("apps/v1", "Deployment", name, []byte(`{"spec":`+cmp.Or(string(d.Field("spec").JSON()), "{}")+`}`))
		webhooks, _ := spec.Field("webhookdefinitions").Items()
		apiServices, _ := spec.Field("apiservicedefinitions").Field("owned").Items()
		if slices.ContainsFunc(slices.Concat(webhooks, apiServices), func(v document.Value) bool {
			return string(v.Field("deploymentName").JSON()) == strconv.Quote(name)
		}) {
			w.Injected = []string{"apiservice-cert", "webhook-cert"}
		}
		c.workloads = append(c.workloads, placedWorkload{w, catalog.Position{File: d.File, Line: d.Line}})
	}
}

// releases yields the bundles whose manifests are at hand, and says how many are not.
func (p *pass) releases() iter.Seq[*contents] {
	return func(yield func(*contents) bool) {
		for _, b := range p.bundlesWith(manifestsAtHand, hasManifests) {
			if !yield(p.library.contentsOf(b)) {
				return
			}
		}
	}
}

// servers returns the clusters to judge a bundle's manifests by: those given, less the ones whose
// catalogs would not list it, or else the newest that it is meant for.
func (p *pass) servers(b *catalog.Bundle) []*cluster.Cluster {
	if len(p.Clusters) == 0 || p.Clusters[0].Minor() == "" {
		return []*cluster.Cluster{cluster.Newest(b)}
	}
	return slices.DeleteFunc(slices.Clone(p.Clusters), func(on *cluster.Cluster) bool { return unlisted(on.Fit(b)) })
}

func unlisted(fit cluster.Fit) bool {
	return slices.ContainsFunc(fit.Reasons, func(r cluster.Reason) bool { return r.Unlisted })
}
