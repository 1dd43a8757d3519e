package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxRange is the number of minors in the longest range.
const maxRange = 100

var errDownwards = errors.New("must run upwards")

// Range returns the profile at each version that kube or openShift names, oldest first. Either may be
// empty, one version, a range of minors such as 1.27..1.34, or a list of those such as 4.16,4.18.
// More than one version can be given for only one of the two.
func (p *Profile) Range(kube, openShift string) ([]*Profile, error) {
	kubes, err := parseList(kube, ParseKubeVersion, KubeVersion.minorsTo)
	if err != nil {
		return nil, err
	}
	openShifts, err := parseList(openShift, ParseOpenShiftVersion, OpenShiftVersion.minorsTo)
	if err != nil {
		return nil, err
	}
	if kube != "" && openShift != "" && len(kubes)*len(openShifts) > 1 {
		return nil, fmt.Errorf("give a range of Kubernetes or of OpenShift versions, not %s and %s", kube, openShift)
	}
	var profiles []*Profile
	for _, k := range kubes {
		for _, o := range openShifts {
			moved := *p
			moved.moveTo(k, o)
			profiles = append(profiles, &moved)
		}
	}
	return profiles, nil
}

// parseRange returns one zero version for an empty text.
// parseList reads versions and ranges that are separated by commas, and puts them in order.
func parseList[V fmt.Stringer](text string, parse func(string) (V, error), between func(V, V) []V) ([]V, error) {
	if !strings.Contains(text, ",") {
		return parseRange(text, parse, between)
	}
	var all []V
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item == "" {
			return nil, fmt.Errorf("the list %s has an empty version in it", text)
		}
		versions, err := parseRange(item, parse, between)
		if err != nil {
			return nil, err
		}
		if all = append(all, versions...); len(all) > maxRange {
			return nil, fmt.Errorf("the list %.40s has more than %d versions", text, maxRange)
		}
	}
	// There are no minors on the way from a version to an older one.
	slices.SortStableFunc(all, func(a, b V) int { return min(len(between(b, a)), 1) - min(len(between(a, b)), 1) })
	return slices.CompactFunc(all, func(a, b V) bool { return a.String() == b.String() }), nil
}

func parseRange[V fmt.Stringer](text string, parse func(string) (V, error), between func(V, V) []V) ([]V, error) {
	if text == "" {
		return make([]V, 1), nil
	}
	from, to, isRange := strings.Cut(text, "..")
	first, err := parse(from)
	if err != nil || !isRange {
		return []V{first}, err
	}
	last, err := parse(to)
	if err != nil {
		return nil, err
	}
	versions := between(first, last)
	if len(versions) == 0 || len(versions) > maxRange {
		return nil, fmt.Errorf("the range %s %w, over at most %d minors", text, errDownwards, maxRange)
	}
	return versions, nil
}

// Towards returns the profile at its own version and at each minor from there up to a target, which
// is an OpenShift version on OpenShift and otherwise one of Kubernetes.
func (p *Profile) Towards(target string) ([]*Profile, error) {
	here := p.Cluster("")
	if here.Minor() == "" {
		return nil, errors.New("the cluster's version is not known: give --kube, --openshift or a profile that has one")
	}
	kube, openShift := p.KubeVersion.String()+".."+target, ""
	if here.IsOpenShift() {
		if last, err := ParseOpenShiftVersion(target); err == nil && !last.exists() {
			return nil, last.errNoSuchVersion()
		}
		kube, openShift = "", p.OpenShiftVersion.String()+".."+target
	}
	profiles, err := p.Range(kube, openShift)
	if errors.Is(err, errDownwards) {
		return nil, fmt.Errorf("the cluster is on %s, and can only move to a later minor, at most %d ahead", here, maxRange)
	} else if err != nil {
		return nil, err
	}
	profiles[0] = p
	sameMinor := func(a, b *Profile) bool { return a.Cluster("").Minor() == b.Cluster("").Minor() }
	return slices.CompactFunc(profiles, sameMinor), nil
}

// minorsTo keeps the patches of both ends.
func (v KubeVersion) minorsTo(last KubeVersion) []KubeVersion {
	if v.minor > last.minor {
		return nil
	}
	versions := []KubeVersion{v}
	for minor := v.minor + 1; minor < last.minor && len(versions) <= maxRange; minor++ {
		versions = append(versions, kubeMinor(minor))
	}
	if last != v {
		versions = append(versions, last)
	}
	return versions
}

// minorsTo passes through 5.0 in place of 4.23 on the way to a 5.
func (v OpenShiftVersion) minorsTo(last OpenShiftVersion) []OpenShiftVersion {
	if v.Kube().minor > last.Kube().minor {
		return nil
	}
	versions := []OpenShiftVersion{v}
	for v.Kube().minor < last.Kube().minor && len(versions) <= maxRange {
		v.minor++
		if last.major == 5 && v.major == 4 && v.minor >= lastOf4.minor {
			v.release = release{5, v.minor - lastOf4.minor}
		}
		versions = append(versions, v)
	}
	return versions
}
