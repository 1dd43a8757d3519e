package plan

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// A unit is what OLM resolves as one: a namespace, or under v1 an extension.
type unit struct {
	*world
	base     resolver.Request
	clusters []*cluster.Cluster // by stage
	start    state

	ids     map[member]uint64
	offers  map[string]*offer
	bars    map[placed]string
	related *relations
}

// A member is a subscription or an extension, in all that a plan can change.
type member struct {
	// spec is its index in the unit's request, or -1 for a dependency's subscription.
	spec         int
	pkg, catalog string
	// channel is a list with commas under v1.
	channel string
	// pin is the startingCSV, or under v1 the one version allowed.
	pin       string
	installed *catalog.Bundle
}

// A state is a unit at one moment.
type state struct {
	stage   int
	members []member
}

type placed struct {
	stage  int
	bundle *catalog.Bundle
}

func (w *world) addUnits(req resolver.Request) {
	req.Stock = true
	if !req.V1 || len(req.Extensions) == 0 {
		w.addUnit(req)
	}
	for i, e := range req.Extensions {
		alone := req
		if alone.Extensions = []resolver.Extension{e}; i > 0 {
			alone.Orphans = nil
		}
		w.addUnit(alone)
	}
}

func (w *world) addUnit(req resolver.Request) {
	u := &unit{world: w, base: req, ids: map[member]uint64{}, offers: map[string]*offer{}, bars: map[placed]string{}}
	u.clusters = group.Map(w.Stages, func(s Stage) *cluster.Cluster { return s.Profile.Cluster(req.Namespace) })
	for i, s := range req.Subscriptions {
		u.start.members = append(u.start.members, member{i, s.Package, s.Catalog, s.Channel, s.StartingCSV, s.Installed})
	}
	for i, e := range req.Extensions {
		u.start.members = append(u.start.members, member{spec: i, pkg: e.Package, channel: strings.Join(e.Channels, ","), installed: e.Installed})
	}
	u.related = u.relate()
	w.units = append(w.units, u)
}

func (m member) channels() []string {
	return strings.FieldsFunc(m.channel, func(r rune) bool { return r == ',' })
}

func (u *unit) subscription(m member) cluster.Subscription {
	var s cluster.Subscription
	if m.spec >= 0 {
		s = u.base.Subscriptions[m.spec].Subscription
	}
	s.Package, s.Catalog, s.Channel, s.StartingCSV = m.pkg, m.catalog, m.channel, m.pin
	return s
}

func (u *unit) extension(m member) cluster.Extension {
	e := u.base.Extensions[m.spec].Extension
	e.Channels, e.Version = m.channels(), cmp.Or(m.pin, e.Version)
	return e
}

// request returns a state as stock OLM sees it.
func (u *unit) request(s state) resolver.Request {
	req := u.base
	req.Cluster, req.Subscriptions, req.Extensions = u.clusters[s.stage], nil, nil
	for _, m := range s.members {
		if u.v1 {
			req.Extensions = append(req.Extensions, resolver.Extension{Extension: u.extension(m), Installed: m.installed})
		} else {
			req.Subscriptions = append(req.Subscriptions, resolver.Subscription{Subscription: u.subscription(m), Installed: m.installed})
		}
	}
	return req
}

// absorb returns a state with what the resolver has changed in its request.
func (u *unit) absorb(s state, req resolver.Request) state {
	s.members = slices.Clone(s.members)
	for i, sub := range req.Subscriptions {
		if i == len(s.members) {
			s.members = append(s.members, member{spec: -1, pkg: sub.Package, catalog: sub.Catalog, channel: sub.Channel})
		}
		s.members[i].installed, s.members[i].pin = sub.Installed, sub.StartingCSV
	}
	for i, e := range req.Extensions {
		if s.members[i].installed = e.Installed; e.Version != u.extension(s.members[i]).Version {
			s.members[i].pin = e.Version
		}
	}
	return s
}

func (s state) with(i int, m member) state {
	s.members = slices.Clone(s.members)
	s.members[i] = m
	return s
}

func (u *unit) key(s state) string {
	key := binary.AppendUvarint(nil, uint64(s.stage))
	for _, m := range s.members {
		if u.ids[m] == 0 {
			u.ids[m] = uint64(len(u.ids) + 1)
		}
		key = binary.AppendUvarint(key, u.ids[m])
	}
	return string(key)
}

// running returns every bundle that is installed.
func (u *unit) running(s state) []*catalog.Bundle {
	all := append(group.Map(s.members, func(m member) *catalog.Bundle { return m.installed }), u.base.Orphans...)
	return slices.DeleteFunc(all, func(b *catalog.Bundle) bool { return b == nil })
}

// bar returns why the cluster cannot leave a stage with a bundle installed, as a predicate of the
// bundle, or "" if it can.
func (u *unit) bar(stage int, b *catalog.Bundle) string {
	reason, known := u.bars[placed{stage, b}]
	if known || b == nil {
		return reason
	}
	if reason = u.clusters[stage].Refuses(b, u.v1); reason == "" {
		if reasons := u.clusters[stage+1].Fit(b).Reasons; len(reasons) > 0 {
			reason = reasons[0].Message
		}
	}
	u.bars[placed{stage, b}] = reason
	return reason
}

// member returns the first member for a package, or the zero value.
func (s state) member(pkg string) member {
	if i := slices.IndexFunc(s.members, func(m member) bool { return m.pkg == pkg }); i >= 0 {
		return s.members[i]
	}
	return member{}
}
