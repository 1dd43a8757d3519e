package bind

// This file makes OLM v1's part of a state, and recognises its messages.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/fit/crd"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// extensionAPI is among the APIs of every cluster with OLM v1, so a profile that has it has read them all.
var extensionAPI = catalog.APIOf("olm.operatorframework.io/v1", "ClusterExtension")

func hasExtensions(p *cluster.Profile) bool {
	return slices.ContainsFunc(p.Extensions, func(e cluster.Extension) bool { return !e.Typed })
}

// addSurroundings adds what extensions depend on, beyond their namespaces.
func addSurroundings(e *lifecycle.Engine, s *lifecycle.State, p *cluster.Profile) {
	s.AllAPIs = s.AllCRDs || slices.Contains(p.APIs, extensionAPI) || slices.Contains(p.APIVersions, extensionAPI.GroupVersion())
	for _, c := range p.ClusterCatalogs {
		s.ClusterCatalogs = append(s.ClusterCatalogs, lifecycle.CatalogSource{Catalog: c, Unreachable: c.State == cluster.NotServing})
	}
	if hasExtensions(p) && (len(p.Subscriptions) > 0 || slices.ContainsFunc(p.Installed, hasOwnProperties)) {
		requests, _, _ := Requests(e.Index, p, Options{OLM: olm.V0, Lenient: true}) // Lenient never fails.
		s.Beside = State(e, requests...)
	}
}

// addLeniently takes an extension that extend has refused.
func (b *binder) addLeniently(e cluster.Extension) {
	req := b.request(e.Namespace)
	if req.Extension(e.Package) != nil {
		req.duplicates = append(req.duplicates, e)
		return
	}
	// Where every catalog that it sees is at hand, it is known that none has the package.
	selected := e.Catalogs
	if len(selected) == 0 {
		selected = group.Map(b.profile.ClusterCatalogs, func(c cluster.Catalog) string { return c.Name })
	}
	if len(selected) == 0 || slices.ContainsFunc(selected, func(name string) bool { return b.Catalog(name) == nil }) {
		req.notLoaded = append(req.notLoaded, e.Package)
	}
	_ = b.add(req, e) // It fails only for a bundle that is given twice, which is then there already.
}

// installedFirst orders extensions so that of two for one package, the one that has it comes first.
func installedFirst(extensions []cluster.Extension) []cluster.Extension {
	outdone := func(e cluster.Extension) bool {
		return e.Installed == nil && slices.ContainsFunc(extensions, func(other cluster.Extension) bool {
			return other.Installed != nil && other.Package == e.Package && other.Namespace == e.Namespace
		})
	}
	return append(slices.DeleteFunc(slices.Clone(extensions), outdone), group.Filter(extensions, outdone)...)
}

func (r reader) extension(bound solve.Extension) lifecycle.Extension {
	x := lifecycle.Extension{Extension: bound, Selects: bound.Catalogs, NotLoaded: slices.Contains(r.req.notLoaded, bound.Package)}
	// The profile has the names of the ClusterCatalogs, for which other catalogs may stand in.
	for _, written := range r.profile.Extensions {
		if written.Release() == bound.Release() {
			x.Selects = written.Catalogs
		}
	}
	if bound.Status != nil {
		x.Seen = r.reported(bound)
	}
	return x
}

var resolvedBundle = regexp.MustCompile(`(?:resolved|validating) bundle "([^"]+)"(?: with version "([^"]+)")?`)

// reported returns the fault that an extension's status tells of.
func (r reader) reported(x solve.Extension) *lifecycle.ExtensionFault {
	status := x.Status
	f := &lifecycle.ExtensionFault{Cause: lifecycle.RollingOut, Reported: true, Message: status.Message}
	if status.Reason == "" || status.Reason == "RollingOut" {
		return f
	}
	if match := resolvedBundle.FindStringSubmatch(status.Message); match != nil {
		f.Bundle = r.bundleNamed(x, match[1], match[2])
	}
	f.Cause = lifecycle.Unrecognised
	for _, each := range extensionMessages {
		if match := each.pattern.FindStringSubmatch(status.Message); match != nil {
			if f.Cause = each.cause; each.read != nil {
				each.read(f, match)
			}
			break
		}
	}
	vague := f.Cause == lifecycle.Unrecognised || f.Cause == lifecycle.ApplyFailed
	if refusal := refusalIn(status.Message); refusal != nil && vague {
		f.Cause, f.Refusal = lifecycle.NotAdmitted, refusal
	}
	f.Outdated = f.Cause.OfResolution() && (status.Outdated || r.movedOn(x.Extension, f))
	return f
}

func (r reader) bundleNamed(x solve.Extension, name, version string) *catalog.Bundle {
	for _, listing := range slices.Concat(r.Listings(solve.SelectionV1(x.Extension)), r.Listings(index.Selection{Package: x.Package})) {
		if b := listing.Package.Bundle(name); b != nil && !slices.Contains(r.req.notLoaded, x.Package) {
			return b
		}
	}
	_, inName := catalog.SplitName(name)
	parsed, _ := semver.Parse(cmp.Or(version, inName)) // It stays zero if neither tells.
	return &catalog.Bundle{Name: name, Package: x.Package, Version: parsed}
}

var askedVersion = regexp.MustCompile(`matching version "([^"]+)"`)

// movedOn reports whether a failed resolution is about a catalog, or a version, that is no longer as it was.
func (r reader) movedOn(e cluster.Extension, f *lifecycle.ExtensionFault) bool {
	if match := askedVersion.FindStringSubmatch(f.Message); match != nil && match[1] != e.Version {
		return true
	}
	down := func(c cluster.Catalog) bool {
		return c.State == cluster.NotServing && slices.Contains(f.Catalogs, c.Name)
	}
	known := r.profile.ClusterCatalogs
	return strings.Contains(f.Message, "is not being served") && len(known) > 0 && !slices.ContainsFunc(known, down)
}

// extensionMessages has the words of operator-controller v1.11.0 for each cause. The first that matches counts.
var extensionMessages = []struct {
	cause   lifecycle.ExtensionCause
	pattern *regexp.Regexp
	read    func(f *lifecycle.ExtensionFault, match []string)
}{
	{lifecycle.CatalogNotServed, regexp.MustCompile(`error getting package .* from catalog "([^"]+)"`), readCatalogs},
	{lifecycle.CatalogTie, regexp.MustCompile(`in multiple catalogs with the same priority(?: \[([a-z0-9][^\]]*)\])?`), readCatalogs},
	{lifecycle.NoMatch, regexp.MustCompile(`no bundles found for package`), nil},
	{lifecycle.HasDependency, regexp.MustCompile(`has a dependency declared via property`), nil},
	{lifecycle.ObjectExists, regexp.MustCompile(`(\w+) '([^']+)' already exists in namespace '([^']*)'`), readConflict},
	{lifecycle.ObjectExists, regexp.MustCompile(`(\w+) "([^"]+)" in namespace "([^"]*)" exists and cannot be imported`), readConflict},
	{lifecycle.RightsMissing, regexp.MustCompile(`cannot [a-z]+ resource "|pre-authorization failed|attempting to grant RBAC permissions|service account "[^"]+" not found`), nil},
	{lifecycle.APIUnserved, noKind, readMissingAPIs},
	{lifecycle.PreflightRefused, refusedCRD, readPreflight},
	{lifecycle.NamespaceMissing, regexp.MustCompile(`namespaces "[^"]+" not found`), nil},
	{lifecycle.ApplyFailed, storedVersionMissing, readStoredVersion},
	{lifecycle.SelectorRefused, refusedSelector, readSelectors},
	{lifecycle.ApplyFailed, regexp.MustCompile(`cannot patch |failed to create resource| is invalid: `), nil},
	{lifecycle.Unsupported, regexp.MustCompile(`unsupported (?:bundle|resource)|bundle contains |not found in bundle|cluster service version|` +
		`: (?:duplicate |conversion )?webhooks? |invalid ClusterExtension configuration`), nil},
	{lifecycle.PullFailed, regexp.MustCompile(`error (?:creating image source|copying image|getting manifest|parsing image reference)|pinging container registry|reading manifest`), nil},
}

var (
	noKind               = regexp.MustCompile(`no matches for kind "([^"]+)" in version "([^"]+)"`)
	refusedCRD           = regexp.MustCompile(`validating upgrade for CRD "([^"]+)"`)
	removedField         = regexp.MustCompile(`removed field : (\w+)\.\^(\S+)`)
	changedField         = regexp.MustCompile(`(v\w+): \^(\S*): \w+:`)
	removedVersions      = regexp.MustCompile(`stored versions removed : \[(v[^\]]+)\]`)
	storedVersionMissing = regexp.MustCompile(`"([^"]+)" is invalid: \[?status\.storedVersions\[\d+\]: Invalid value: "([^"]+)"`)
	refusedSelector      = regexp.MustCompile(`Deployment\.apps "([^"]+)" is invalid: spec\.selector: Invalid value: .*?field is immutable`)
)

func readCatalogs(f *lifecycle.ExtensionFault, match []string) { f.Catalogs = strings.Fields(match[1]) }

func readConflict(f *lifecycle.ExtensionFault, match []string) {
	f.Conflict = &lifecycle.Conflict{Objects: []lifecycle.Object{{Kind: match[1], Name: match[2], Namespace: match[3]}}}
}

func readMissingAPIs(f *lifecycle.ExtensionFault, _ []string) {
	for _, match := range noKind.FindAllStringSubmatch(f.Message, -1) {
		f.Missing = append(f.Missing, lifecycle.Need{API: catalog.APIOf(match[2], match[1])})
	}
	f.Missing = group.Distinct(f.Missing)
}

// readSelectors leaves the cause a selector only if nothing else is refused. Helm joins its errors with &&.
func readSelectors(f *lifecycle.ExtensionFault, _ []string) {
	for _, match := range refusedSelector.FindAllStringSubmatch(f.Message, -1) {
		f.Deployments = append(f.Deployments, match[1])
	}
	if strings.Count(f.Message, "cannot patch ") > len(f.Deployments) {
		f.Cause, f.Deployments = lifecycle.ApplyFailed, nil
	}
}

func droppedVersion(name, version string) fit.Obstacle {
	return fit.Obstacle{Kind: fit.StoredVersionDropped, Fails: true, OLM: olm.V1, Name: name, Stored: fit.StoredVersion{CRD: name, Version: version}}
}

func readStoredVersion(f *lifecycle.ExtensionFault, match []string) {
	f.Obstacles = []fit.Obstacle{droppedVersion(match[1], match[2])}
}

// readPreflight takes the message apart by CRD. A field that is removed is also listed as changed, and so is all below it.
func readPreflight(f *lifecycle.ExtensionFault, _ []string) {
	parts := refusedCRD.Split(f.Message, -1)[1:]
	for i, header := range refusedCRD.FindAllStringSubmatch(f.Message, -1) {
		name, text := header[1], parts[i]
		if match := removedVersions.FindStringSubmatch(text); match != nil {
			for version := range strings.FieldsSeq(match[1]) {
				f.Obstacles = append(f.Obstacles, droppedVersion(name, version))
			}
		}
		if strings.Contains(text, "scope changed") {
			f.Obstacles = append(f.Obstacles, fit.Obstacle{Kind: fit.CRDScopeChanged, Fails: true, OLM: olm.V1, Name: name})
		}
		var fields []string
		add := func(pattern *regexp.Regexp, change string) {
			matches := pattern.FindAllStringSubmatch(text, -1)
			slices.SortFunc(matches, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
			for _, match := range matches {
				field := match[1] + match[2]
				within := func(top string) bool {
					return field == top || strings.HasPrefix(field, top+".") || strings.HasPrefix(field, top+"[")
				}
				if !slices.ContainsFunc(fields, within) {
					fields = append(fields, field)
					narrowing := crd.Narrowing{Field: field, Change: change, Removed: pattern == removedField}
					f.Obstacles = append(f.Obstacles, fit.Obstacle{Kind: fit.SchemaNarrowed, Fails: true, OLM: olm.V1, Name: name, ObjectKind: name, Narrowing: narrowing})
				}
			}
		}
		add(removedField, "removed")
		add(changedField, "changed")
	}
}
