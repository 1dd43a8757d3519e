package resolver

// This file converts between the released types and those of the engines. It is for olmsim's own
// packages: no other program can name the engines' types.

import (
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/solve"
)

// PickOf is for olmsim's own packages.
func PickOf(p solve.Pick) Pick {
	return Pick{
		Bundle: p.Bundle, Action: Action(p.Action), Catalog: p.Catalog, Channel: p.Channel,
		From: p.From, RequiredBy: p.RequiredBy, PassedOver: p.PassedOver, Fit: p.Fit,
		home: p.Home, v1: p.V1,
	}
}

// Solved is for olmsim's own packages.
func (p Pick) Solved() solve.Pick {
	return solve.Pick{
		Bundle: p.Bundle, Action: solve.Action(p.Action), Catalog: p.Catalog, Channel: p.Channel,
		From: p.From, RequiredBy: p.RequiredBy, PassedOver: p.PassedOver, Fit: p.Fit,
		Home: p.home, V1: p.v1,
	}
}

// RequestOf is for olmsim's own packages.
func RequestOf(bound bind.Request) Request {
	req := Request{
		Namespace: bound.Namespace, Orphans: bound.Orphans, Phases: bound.Phases,
		Cluster: bound.Cluster, Stock: bound.Stock, V1: bound.V1, origin: bound.Origin,
	}
	for _, sub := range bound.Subscriptions {
		req.Subscriptions = append(req.Subscriptions, Subscription(sub))
	}
	for _, e := range bound.Extensions {
		req.Extensions = append(req.Extensions, Extension(e))
	}
	return req
}

// Bound is for olmsim's own packages.
func (req Request) Bound() bind.Request {
	bound := bind.Request{
		Namespace: req.Namespace, Orphans: req.Orphans, Phases: req.Phases,
		Cluster: req.Cluster, Stock: req.Stock, V1: req.V1, Origin: req.origin,
	}
	for _, sub := range req.Subscriptions {
		bound.Subscriptions = append(bound.Subscriptions, solve.Subscription(sub))
	}
	for _, e := range req.Extensions {
		bound.Extensions = append(bound.Extensions, solve.Extension(e))
	}
	return bound
}
