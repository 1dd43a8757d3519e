package inputs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/solve"
)

// An askedChannel is one that --subscribe has put in place of that of a Subscription or an extension.
type askedChannel struct {
	// name is empty where --subscribe names none.
	namespace, pkg, name string
	undo                 func()
}

// askedChannels compares a profile with what it was before --subscribe.
func askedChannels(p, current *cluster.Profile) []askedChannel {
	var all []askedChannel
	for i, sub := range p.Subscriptions {
		same := group.Filter(current.Subscriptions, func(old cluster.Subscription) bool {
			return old.Namespace == sub.Namespace && old.Package == sub.Package
		})
		if len(same) == 1 && same[0].Channel != sub.Channel {
			all = append(all, askedChannel{sub.Namespace, sub.Package, sub.Channel, func() { p.Subscriptions[i].Channel = same[0].Channel }})
		}
	}
	for i, e := range p.Extensions {
		same := group.Filter(current.Extensions, func(old cluster.Extension) bool { return old.Package == e.Package })
		if len(same) == 1 && len(e.Channels) <= 1 && !slices.Equal(same[0].Channels, e.Channels) {
			all = append(all, askedChannel{e.Namespace, e.Package, strings.Join(e.Channels, ""), func() { p.Extensions[i].Channels = same[0].Channels }})
		}
	}
	return all
}

// deferChannels makes a wish of each channel that --subscribe asks for and today's catalogs lack.
// To change to it at once would stop the namespace from resolving.
func deferChannels(in *plan.Input) {
	today := in.Stages[0]
	for _, asked := range askedChannels(today.Profile, in.Current) {
		if !slices.ContainsFunc(today.Catalogs, func(c *catalog.Catalog) bool {
			pkg := c.Package(asked.pkg)
			return pkg != nil && pkg.Channel(asked.name) != nil
		}) {
			asked.undo()
			in.Wishes = append(in.Wishes, plan.Wish{Namespace: asked.namespace, Package: asked.pkg, Channel: asked.name})
		}
	}
}

// addWishes gives each wish to the clusters that have its operator. At least one must.
func (a PlanArgs) addWishes(inputs []plan.Input) error {
	if inputs[0].Stock && len(a.Holds)+len(a.Channels) > 0 {
		return errors.New("--stock leaves everything to OLM, so it takes no --hold or --channel")
	}
	for _, text := range a.Holds {
		if err := addWish(inputs, text, func(w *plan.Wish) { w.Hold = true }); err != nil {
			return fmt.Errorf("--hold %s: %w", text, err)
		}
	}
	for i, text := range a.Channels {
		operator, _, _ := strings.Cut(text, "=")
		if slices.ContainsFunc(a.Channels[:i], func(other string) bool { return other != text && strings.HasPrefix(other, operator+"=") }) {
			return fmt.Errorf("--channel names two channels for %s", operator)
		}
		if err := addChannelWish(inputs, text); err != nil {
			return fmt.Errorf("--channel %s: %w", text, err)
		}
	}
	return nil
}

func addChannelWish(inputs []plan.Input, text string) error {
	operator, channel, _ := strings.Cut(text, "=")
	if channel == "" {
		return errors.New("write [NAMESPACE/]PKG=CHANNEL")
	}
	if err := addWish(inputs, operator, func(w *plan.Wish) { w.Channel = channel }); err != nil {
		return err
	}
	_, name := cutNamespace(operator)
	packages := map[*catalog.Package]bool{}
	for _, in := range inputs {
		for _, stage := range in.Stages {
			for _, c := range stage.Catalogs {
				packages[c.Package(name)] = true
			}
		}
	}
	delete(packages, nil)
	known := slices.Sorted(slices.Values(index.ChannelNames(slices.Collect(maps.Keys(packages))...)))
	if !slices.Contains(known, channel) {
		return fmt.Errorf("no catalog has that channel of %s%s", name, phrase.DidYouMean(channel, known))
	}
	return nil
}

func cutNamespace(operator string) (namespace, pkg string) {
	if namespace, pkg, found := strings.Cut(operator, "/"); found {
		return namespace, pkg
	}
	return "", operator
}

// addWish changes the wish for each operator that [NAMESPACE/]PKG names.
func addWish(inputs []plan.Input, operator string, change func(*plan.Wish)) error {
	namespace, pkg := cutNamespace(operator)
	var known []string
	for i := range inputs {
		in := &inputs[i]
		for _, req := range in.Requests {
			if namespace != "" && namespace != req.Namespace {
				continue
			}
			packages := append(group.Map(req.Subscriptions, func(s solve.Subscription) string { return s.Package }),
				group.Map(req.Extensions, func(e solve.Extension) string { return e.Package })...)
			if known = append(known, packages...); !slices.Contains(packages, pkg) {
				continue
			}
			at := slices.IndexFunc(in.Wishes, func(w plan.Wish) bool { return w.Namespace == req.Namespace && w.Package == pkg })
			if at < 0 {
				at, in.Wishes = len(in.Wishes), append(in.Wishes, plan.Wish{Namespace: req.Namespace, Package: pkg})
			}
			change(&in.Wishes[at])
		}
	}
	if !slices.Contains(known, pkg) {
		where := phrase.If(namespace != "", " in the namespace "+namespace)
		return fmt.Errorf("nothing subscribes to %q%s%s", pkg, where, phrase.DidYouMean(pkg, group.Distinct(known)))
	}
	return nil
}
