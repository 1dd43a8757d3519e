package resolver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
)

// Remedy is a way out of an unsatisfiable state.
type Remedy struct {
	// Text says what to do and what OLM does then.
	Text string
	// Commands carry out the removals that Text asks for.
	Commands []string

	// proof is the state after the remedy, in which stock OLM picks only bundles that can run.
	proof Request
}

// maxRemedies keeps the list short enough to choose from.
const maxRemedies = 3

// remedies tries each change that the diagnosis suggests. If none works alone there is more than
// one conflict: it then makes the first removal, and tries again on what is left.
func (r *Resolver) remedies(req Request, d diagnosis) (remedies []Remedy, hints []string) {
	hints = append(d.hints, r.olderCluster(req, d.unfit)...)
	var made []change
	for {
		kinds := append(clusterChanges(req.Cluster, d.unfit), d.changes...)
		for _, removal := range d.removals {
			kinds = append(kinds, alternatives{removal})
		}
		var futile string
		for _, kind := range kinds {
			for _, c := range kind {
				remedy, doubt := r.try(req, made, c)
				if remedy != nil {
					remedies = append(remedies, *remedy)
					break
				}
				if futile == "" {
					futile = doubt
				}
			}
		}
		if len(remedies) > 0 {
			return remedies[:min(len(remedies), maxRemedies)], hints
		}
		if futile != "" {
			return nil, append(hints, futile)
		}
		if len(d.removals) == 0 {
			return nil, hints
		}
		made, req = append(made, d.removals[0]), d.removals[0].on(req)
		if r.Step(req).Satisfiable {
			return nil, hints
		}
		d = r.diagnose(req)
	}
}

func (c change) on(req Request) Request {
	req = req.clone()
	c.apply(&req)
	return req
}

// try makes one more change, and returns a remedy if stock OLM can then be brought to an answer
// that runs. If only we would find one, it returns a sentence that says so.
func (r *Resolver) try(req Request, made []change, last change) (remedy *Remedy, futile string) {
	changed := last.on(req)
	ours := r.Step(changed.withStock(false))
	if len(ours.Picks) == 0 { // Removing everything is no remedy.
		return nil, ""
	}
	if last.text == "" {
		last.text = "upgrade the cluster to " + changed.Cluster.Least(bundlesOf(ours.Changes()))
	}
	remedy = &Remedy{}
	var texts, cautions []string
	for _, c := range append(slices.Clip(made), last) {
		texts, remedy.Commands = append(texts, c.text), append(remedy.Commands, c.commands...)
		if c.caution != "" && !slices.Contains(cautions, c.caution) {
			cautions = append(cautions, c.caution)
		}
	}
	way, ok := r.steer(changed, ours)
	if !ok {
		stock := r.compareWithStock(changed.withStock(false), ours)
		return nil, fmt.Sprintf("it is not enough to %s: stock OLM then %s, and nothing avoids that", phrase.And(texts), stock.action)
	}
	remedy.proof = way.request
	remedy.Text = phrase.And(texts)
	if way.text != "" {
		remedy.Text += ", and " + way.text
	}
	if changes := way.step.Changes(); len(changes) > 0 {
		remedy.Text += "; OLM then installs " + explain.Names(r.catalogs, bundlesOf(changes), phrase.And)
	}
	if len(cautions) > 0 {
		remedy.Text += " (" + strings.Join(cautions, "; ") + ")"
	}
	return remedy, ""
}

// olderCluster gives a hint where an older cluster would do. Clusters do not go back, so it is no remedy.
func (r *Resolver) olderCluster(req Request, unfit []explain.Bar) []string {
	if len(unfit) == 0 {
		return nil
	}
	for _, older := range req.Cluster.Older() {
		if req.Cluster = older; r.Step(req).Satisfiable {
			return []string{fmt.Sprintf("the newest earlier version on which this resolves is %s", older)}
		}
	}
	return nil
}

func bundlesOf(picks []Pick) []*catalog.Bundle {
	bundles := make([]*catalog.Bundle, len(picks))
	for i, p := range picks {
		bundles[i] = p.Bundle
	}
	return bundles
}
