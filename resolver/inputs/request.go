package inputs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// RequestArgs add to what a profile has and asks for. The lists are in the shorthand of package cluster.
type RequestArgs struct {
	Subscribe, Installed, Orphans []string
	// Version and SelfCertified are for the extensions of Subscribe.
	Version       string
	SelfCertified bool
}

// Request returns what to resolve, with the catalogs of some CATALOG arguments.
func (r *Reader) Request(args []string, a RequestArgs) (in resolver.Input, err error) {
	profile, err := r.Profile()
	if err != nil {
		return in, err
	}
	if in, err = r.ask(a, profile); err != nil {
		return in, err
	}
	loaded, err := r.Load(args, in.Profile.Packages(), in.Profile)
	if err != nil {
		return in, err
	}
	in.Catalogs = loaded[0].Catalogs
	return in, nil
}

// ask narrows the profile to the namespace asked for, and adds what the arguments name.
func (r *Reader) ask(a RequestArgs, p *cluster.Profile) (resolver.Input, error) {
	in := resolver.Input{Profile: p, OLM: r.OLM, Stock: r.Stock}
	typed := len(a.Subscribe)+len(a.Installed)+len(a.Orphans) > 0
	switch {
	case !typed && len(r.Clusters.Files) == 0:
		return in, errors.New("nothing to resolve: give --subscribe, --installed or --profile")
	case (a.Version != "" || a.SelfCertified) && (!r.OLM.UsesExtensions() || len(a.Subscribe) == 0):
		return in, errors.New("--version and --self-certified need --olm v1 and --subscribe")
	}
	if err := r.CheckNamespace(p); err != nil && !typed {
		return in, err
	}
	if r.Namespace != "" {
		in = in.Narrow(r.Namespace)
		p = in.Profile
	}
	r.tellOfOtherGeneration(p)
	namespaces := p.Namespaces()
	if typed && len(namespaces) > 1 {
		return in, fmt.Errorf("say with --namespace where the flags apply: the profile has %s", phrase.And(phrase.Few(namespaces, 6)))
	}
	namespace := cmp.Or(r.Namespace, cmp.Or(namespaces...))

	for _, text := range a.Subscribe {
		if err := r.addSubscription(a, p, namespace, text); err != nil {
			return in, fmt.Errorf("--subscribe %s: %w", text, err)
		}
	}
	for i, text := range slices.Concat(a.Installed, a.Orphans) {
		installed, err := cluster.ParseInstalled(text)
		if err != nil {
			return in, err
		}
		installed.Namespace, installed.Orphan = namespace, i >= len(a.Installed)
		p.Installed = slices.DeleteFunc(p.Installed, func(old cluster.Installed) bool { return old.Bundle == installed.Bundle })
		p.Installed = append(p.Installed, installed)
	}
	return in, nil
}

// addSubscription adds a subscription or an extension. It takes the place of the profile's for
// that package, which is how to ask what a change of channel would do.
func (r *Reader) addSubscription(a RequestArgs, p *cluster.Profile, namespace, text string) error {
	typed, err := cluster.ParseSubscription(text)
	if err != nil {
		return err
	}
	typed.Namespace = namespace
	sub := typed
	if i := slices.IndexFunc(p.Subscriptions, func(s cluster.Subscription) bool { return s.Package == typed.Package && !s.Typed }); i >= 0 {
		sub, p.Subscriptions = p.Subscriptions[i], slices.Concat(p.Subscriptions[:i], p.Subscriptions[i+1:])
	} else if !r.OLM.UsesExtensions() {
		p.MarkOrphans(namespace, typed.Package)
	}
	if !r.OLM.UsesExtensions() {
		sub.Channel, sub.StartingCSV = typed.Channel, typed.StartingCSV
		if typed.Catalog != "" {
			sub.Catalog, sub.Position, sub.Typed = typed.Catalog, typed.Position, true
		}
		p.Subscriptions = append(p.Subscriptions, sub)
		return nil
	}
	e, err := typed.Extension()
	if err != nil {
		return fmt.Errorf("%w with --version", err)
	}
	e.Version, e.SelfCertified = a.Version, a.SelfCertified
	if i := slices.IndexFunc(p.Extensions, func(old cluster.Extension) bool { return old.Package == e.Package && !old.Typed }); i >= 0 {
		old := p.Extensions[i]
		if e.Installed = old.Installed; typed.Catalog == "" {
			e.Catalogs = old.Catalogs
		}
		e.Position, e.Typed = old.Position, false
		p.Extensions = slices.Delete(p.Extensions, i, i+1)
	}
	p.Extensions = append(p.Extensions, e)
	return nil
}
