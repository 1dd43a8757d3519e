package resolver

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// A steering brings stock OLM to an answer that can run.
type steering struct {
	// text is an imperative, or empty if stock OLM needs no help.
	text string
	// request has the settings that text asks for, and step is what a person lets happen in it.
	request Request
	step    Step
}

// Pinned returns the request with the startingCSV settings, or under OLM v1 the versions, under which
// stock OLM installs only bundles that can run. It may subscribe to a dependency in order to pin it.
func (r *Resolver) Pinned(req Request) (pinned Request, ok bool) {
	ours := r.Step(req.withStock(false))
	if len(ours.Changes()) == 0 {
		return req, false
	}
	way, ok := r.steer(req, ours)
	return way.request, ok
}

// steer looks for settings under which stock OLM does as well as ours, a satisfiable step of the
// default behaviour for req. Each is proved by resolving with it.
func (r *Resolver) steer(req Request, ours Step) (steering, bool) {
	req.Stock = true
	stock := r.Step(req)
	if runs(stock) {
		return steering{r.holdLater(req), req, stock}, true
	}
	// Pinning one bundle can move another, so if pinning those that differ fails, all are pinned.
	for _, picks := range [][]Pick{slices.DeleteFunc(slices.Clone(ours.Picks), stock.has), ours.Picks} {
		pinned, text := pin(req, picks)
		if step := r.Step(pinned); text != "" && runs(step) {
			return steering{text, pinned, step}, true
		}
	}
	if !req.V1 && stock.Satisfiable && len(ours.Changes()) == 0 {
		return steering{holdText(req, stock.Unfit()[0]), req, ours}, true
	}
	return steering{}, false
}

func runs(s Step) bool { return s.Satisfiable && len(s.Unfit()) == 0 }

// holdLater warns of an unfit bundle that stock OLM comes to in a later step.
func (r *Resolver) holdLater(req Request) string {
	if req.Cluster == nil {
		return ""
	}
	for step := range r.onward(req) {
		if unfit := step.Unfit(); len(unfit) > 0 {
			return holdText(req, unfit[0])
		}
	}
	return ""
}

func holdText(req Request, unfit Pick) string {
	if unfit.v1 {
		return fmt.Sprintf("keep the version range of %s below %s", unfit.Bundle.Package, unfit.Bundle.Version)
	}
	if req.Manual() {
		return "do not approve the InstallPlan for " + unfit.Bundle.Name
	}
	return "set Manual approval and do not approve the InstallPlan for " + unfit.Bundle.Name
}

// pin makes the request ask for exactly these picks, as far as OLM has a setting for it.
func pin(req Request, picks []Pick) (Request, string) {
	req = req.clone()
	var pins, added []string
	for _, p := range picks {
		if req.V1 {
			if e := req.extension(p.Bundle.Package); e != nil {
				e.Version = p.Bundle.Version.String()
				pins = append(pins, fmt.Sprintf("%s to %s", e.Package, e.Version))
			}
			continue
		}
		if p.Action != Install { // startingCSV does not count once something is installed.
			continue
		}
		if req.subscription(p.Bundle.Package) == nil {
			added = append(added, p.Bundle.Package+"/"+p.Channel)
		}
		sub := req.subscribe(p)
		sub.StartingCSV, sub.Approval = p.Bundle.Name, cluster.Manual
		pins = append(pins, p.Bundle.Name)
	}
	switch {
	case len(pins) == 0:
		return req, ""
	case req.V1:
		return req, "pin the version of " + phrase.And(pins)
	}
	text := fmt.Sprintf("set startingCSV %s with Manual approval, approving only that InstallPlan", phrase.And(pins))
	if len(added) > 0 { // One made earlier would have its own upgrade in the same plan as the rest.
		text = fmt.Sprintf("subscribe to %s at the same time, and %s", phrase.And(added), text)
	}
	return req, text
}
