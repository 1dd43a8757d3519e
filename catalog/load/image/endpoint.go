package image

import (
	"fmt"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	"go.podman.io/image/v5/docker/reference"
	"go.podman.io/image/v5/pkg/sysregistriesv2"
)

// Mirror is a rule of a cluster's ImageDigestMirrorSet or ImageTagMirrorSet.
type Mirror struct {
	Source string
	// Mirrors are tried in order.
	Mirrors []string
	// ByTag is set for a rule that applies to pulls by tag. Any other applies to pulls by digest.
	ByTag              bool
	NeverContactSource bool
}

// An endpoint is one place from which to pull an image.
type endpoint struct {
	// named and ref are the same name, for Podman's library and for go-containerregistry.
	named reference.Named
	ref   name.Reference
	// insecure allows plain HTTP, and any certificate.
	insecure bool
}

func (e endpoint) host() string { return reference.Domain(e.named) }

// endpoints returns where to look for an image, in order. The cluster's rules apply first, and then
// this machine's registries.conf to each name that they give.
func (r Registry) endpoints(image reference.Named) ([]endpoint, error) {
	names, err := r.clusterNames(image)
	if err != nil {
		return nil, err
	}
	var all []endpoint
	for _, named := range names {
		sources, err := configuredSources(named)
		if err != nil {
			return nil, err
		}
		for _, source := range sources {
			e := endpoint{named: source.Reference, insecure: source.Endpoint.Insecure}
			var options []name.Option
			if e.insecure {
				options = append(options, name.Insecure)
			}
			if e.ref, err = name.ParseReference(e.named.String(), options...); err != nil {
				return nil, err
			}
			all = append(all, e)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("pulls from %s are blocked, by registries.conf or by the cluster's NeverContactSource, and no mirror applies", reference.Domain(image))
	}
	return all, nil
}

// clusterNames applies the rules for the longest source that matches, as a node does.
func (r Registry) clusterNames(image reference.Named) ([]reference.Named, error) {
	var longest sysregistriesv2.Registry
	for _, rule := range r.Mirrors {
		each := sysregistriesv2.Registry{Prefix: rule.Source}
		if rule.Source == "" || len(rule.Source) <= len(longest.Prefix) {
			continue
		}
		if rule.Source[0] != '*' {
			each.Location = rule.Source
		}
		if _, err := each.PullSourcesFromReference(image); err == nil { // The library has no other test of a prefix.
			longest = each
		}
	}
	if longest.Prefix == "" {
		return []reference.Named{image}, nil
	}
	_, byDigest := image.(reference.Canonical)
	for _, rule := range r.Mirrors {
		if rule.Source != longest.Prefix || rule.ByTag == byDigest {
			continue
		}
		longest.Blocked = longest.Blocked || rule.NeverContactSource
		for _, location := range rule.Mirrors {
			longest.Mirrors = append(longest.Mirrors, sysregistriesv2.Endpoint{Location: location})
		}
	}
	sources, err := longest.PullSourcesFromReference(image)
	if err != nil {
		return nil, fmt.Errorf("the cluster's mirrors of %s: %w", longest.Prefix, err)
	}
	if longest.Blocked {
		sources = sources[:len(sources)-1]
	}
	var names []reference.Named
	for _, source := range sources {
		names = append(names, source.Reference)
	}
	return names, nil
}

// configuredSources returns what registries.conf makes of a name: its mirrors, then its own place,
// less those that are blocked.
func configuredSources(image reference.Named) ([]sysregistriesv2.PullSource, error) {
	registry, err := sysregistriesv2.FindRegistry(nil, image.Name())
	if err != nil || registry == nil {
		return []sysregistriesv2.PullSource{{Reference: image}}, err
	}
	sources, err := registry.PullSourcesFromReference(image)
	return slices.DeleteFunc(sources, func(source sysregistriesv2.PullSource) bool {
		own, _ := sysregistriesv2.FindRegistry(nil, source.Reference.Name()) // The files have been read by now.
		return own != nil && own.Blocked
	}), err
}
