package extensions

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/scenarios/story"
)

// Replay is a Player that asks the lifecycle. It panics on a story that it cannot load.
type Replay struct {
	ctx     context.Context
	profile cluster.Profile
	engine  *lifecycle.Engine
	state   *lifecycle.State
	// catalogs and extensions are as they were last set, by name.
	catalogs   map[string]SetCatalog
	extensions map[string]SetExtension
	// populated has the kinds of which there is a resource.
	populated map[string]bool
}

// NewReplay returns an empty cluster of a Kubernetes version.
func NewReplay(ctx context.Context, kube cluster.KubeVersion) *Replay {
	r := &Replay{
		ctx:        ctx,
		profile:    cluster.Profile{KubeVersion: kube},
		state:      &lifecycle.State{OLM: olm.V1, AllCRDs: true, AllAPIs: true},
		catalogs:   map[string]SetCatalog{},
		extensions: map[string]SetExtension{},
		populated:  map[string]bool{},
	}
	r.catalogsChanged()
	return r
}

// Play makes the change, and follows each extension until none of them moves.
func (r *Replay) Play(action Action) Outcome {
	r.apply(action)
	for {
		extensions, moved := r.followAll()
		if !moved {
			return Outcome{Extensions: extensions, CRDs: r.crds()}
		}
	}
}

func (r *Replay) followAll() (states []Extension, moved bool) {
	for _, name := range slices.Sorted(maps.Keys(r.extensions)) {
		e := r.extensions[name]
		_, named := r.catalogs[e.Catalog]
		r.state.Edit(e.Namespace).Extension(e.Package).NoCatalog = len(r.catalogs) == 0 || e.Catalog != "" && !named
		course := r.engine.Follow(r.state, e.Namespace, e.Package)
		for _, hop := range course.Hops {
			moved = true
			for _, deleted := range hop.Deleted {
				delete(r.populated, deleted.Kind)
			}
		}
		state := Extension{Name: name}
		if installed := r.state.Namespace(e.Namespace).Extension(e.Package).Installed; installed != nil {
			state.Installed = installed.Version.String()
		}
		if fault := course.Fault; fault != nil {
			state.Retrying = cmp.Or(causes[fault.Cause], Cause(fmt.Sprint("cause ", fault.Cause)))
		}
		states = append(states, state)
	}
	return states, moved
}

var causes = map[lifecycle.ExtensionCause]Cause{
	lifecycle.CatalogNotServed: CatalogNotServed,
	lifecycle.NoMatch:          NoBundle,
	lifecycle.NoEdge:           NoBundle,
	lifecycle.CatalogTie:       Ambiguous,
	lifecycle.HasDependency:    Dependency,
	lifecycle.Unsupported:      Unsupported,
	lifecycle.APIUnserved:      APINotServed,
	lifecycle.ObjectExists:     ObjectExists,
	lifecycle.PreflightRefused: Preflight,
	lifecycle.NamespaceMissing: NamespaceMissing,
	lifecycle.SelectorRefused:  SelectorChanged,
	lifecycle.ApplyFailed:      Refused,
}

func (r *Replay) crds() []CRD {
	var crds []CRD
	for _, c := range r.state.CRDs {
		crds = append(crds, CRD{Kind: c.Kind, Served: c.Served, Stored: c.Stored, HasResource: r.populated[c.Kind]})
	}
	return crds
}

func (r *Replay) apply(action Action) {
	s := r.state
	switch a := action.(type) {
	case CreateNamespace:
		r.namespace(a.Name).Missing = false
	case SetCatalog:
		r.catalogs[a.Name] = a
		r.catalogsChanged()
	case DeleteCatalog:
		delete(r.catalogs, a.Name)
		r.catalogsChanged()
	case SetExtension:
		r.setExtension(a)
	case CreateCRD:
		owner := r.load("by-hand", story.Catalog{{Package: "owner", Version: "1.0.0", Channels: []string{stable}, Owns: &a.CRD}})
		r.engine.CreateCRD(s, r.engine.Library.CRDs(owner.Packages[0].Bundles[0])[0])
	case AdoptCRD:
		s.Adopt(a.By.Namespace, a.By.Package, []lifecycle.Object{{Kind: fit.CRDKind, Name: a.API.CRDName()}})
	case KeepCRD:
		if s.CRD(a.API.CRDName()) != nil {
			s.KeepCRD(a.API.Group, a.API.Kind)
		}
	case Migrate:
		if crd := s.CRD(a.API.CRDName()); crd != nil {
			s.Migrate(lifecycle.Migration{CRD: crd.Name, Keep: []string{crd.StorageVersion()}})
		}
	case CreateResource:
		if s.CRD(a.API.CRDName()) != nil {
			r.populated[a.API.Kind] = true
		}
	case CreateAccount:
		s.Foreign = append(s.Foreign, accountOf(a.For))
	case AdoptAccount:
		s.Adopt(a.By.Namespace, a.By.Package, []lifecycle.Object{accountOf(a.By)})
	case DeleteDeployment:
		s.DeleteDeployments(a.Of.Namespace, a.Of.Package, []string{a.Of.Package})
	default:
		panic(fmt.Sprintf("no way to replay %T", action))
	}
}

func accountOf(e SetExtension) lifecycle.Object {
	return lifecycle.Object{Namespace: e.Namespace, Kind: "ServiceAccount", Name: e.Package}
}

// namespace returns a namespace to edit, which is missing until someone creates it.
func (r *Replay) namespace(name string) *lifecycle.Namespace {
	if r.state.Namespace(name) == nil {
		r.state.Put(&lifecycle.Namespace{Name: name, Cluster: r.profile.Cluster(name), Missing: true})
	}
	return r.state.Edit(name)
}

func (r *Replay) setExtension(a SetExtension) {
	r.extensions[a.Name] = a
	spec := cluster.Extension{
		Name: a.Name, Namespace: a.Namespace, Package: a.Package,
		Version: a.Version, SelfCertified: a.SelfCertified, SkipPreflight: a.NoPreflight,
	}
	if a.Channel != "" {
		spec.Channels = []string{a.Channel}
	}
	if a.Catalog != "" {
		spec.Catalogs = []string{a.Catalog}
	}
	ns := r.namespace(a.Namespace)
	x := ns.Extension(a.Package)
	if x == nil {
		ns.Extensions = append(ns.Extensions, lifecycle.Extension{})
		x = &ns.Extensions[len(ns.Extensions)-1]
	}
	x.Extension.Extension, x.Selects = spec, spec.Catalogs
}

func (r *Replay) catalogsChanged() {
	var served []*catalog.Catalog
	r.state.ClusterCatalogs = nil
	for _, name := range slices.Sorted(maps.Keys(r.catalogs)) {
		c := r.catalogs[name]
		if c.Unavailable {
			continue
		}
		source := lifecycle.CatalogSource{Catalog: cluster.Catalog{Name: name, Priority: c.Priority}, Unreachable: len(c.Releases) == 0}
		r.state.ClusterCatalogs = append(r.state.ClusterCatalogs, source)
		if !source.Unreachable {
			loaded := r.load(name, c.Releases)
			loaded.Priority = c.Priority
			served = append(served, loaded)
		}
	}
	r.engine = lifecycle.New(r.ctx, index.New(served...))
}

func (r *Replay) load(name string, releases story.Catalog) *catalog.Catalog {
	loaded, err := load.Options{Manifests: true}.Reader(r.ctx, name, bytes.NewReader(releases.FBC()))
	if err != nil {
		panic(err)
	}
	loaded.Name = name
	return loaded
}
