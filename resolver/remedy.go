package resolver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
	"github.com/olmsim/olmsim/resolver/internal/kubectl"
)

// Remedy is a way out of an unsatisfiable state.
type Remedy struct {
	// Text says what to do and what OLM does then.
	Text string
	// Command carries out the removals and edits that Text asks for, if there are any.
	Command string

	// proof is the state after the remedy, in which stock OLM picks only bundles that can run.
	proof Request
}

// maxRemedies keeps the list short enough to choose from.
const maxRemedies = 4

// remedies tries each change that the diagnosis suggests. If none works alone there is more than
// one conflict: it then makes the first removal, and tries again on what is left.
func (r *Resolver) remedies(req Request, d diagnosis) (remedies []Remedy, hints []string) {
	hints = append(d.hints, r.olderCluster(req, d.unfit)...)
	var made []change
	for {
		works, futile := r.tryEach(req, made, d)
		if len(works)+len(made) == 0 && futile != "" {
			hints = append(hints, futile)
		}
		switch {
		case len(works) > 0 && len(made) > 0:
			return []Remedy{r.shortest(req, append(made, works[0]))}, hints
		case len(works) > 0:
			for _, c := range works[:min(len(works), maxRemedies)] {
				remedy, _ := r.try(req, []change{c})
				remedies = append(remedies, *remedy)
			}
			return remedies, hints
		case len(d.removals) > 0:
			made = append(made, d.removals[0])
			if rest := apply(req, made...); !r.Step(rest).Satisfiable {
				d = r.diagnose(rest)
				continue
			}
		}
		if len(hints) == 0 {
			hints = []string{"no other channel, cluster version or removal that was tried gives a solution"}
		}
		return nil, hints
	}
}

// tryEach returns the first change of each kind that works after those already made.
func (r *Resolver) tryEach(req Request, made []change, d diagnosis) (works []change, futile string) {
	kinds := append(clusterChanges(req.Cluster, d.unfit), d.changes...)
	for _, removal := range d.removals {
		kinds = append(kinds, alternatives{removal})
	}
	for _, kind := range kinds {
		for _, c := range kind {
			remedy, doubt := r.try(req, append(slices.Clip(made), c))
			if remedy != nil {
				works = append(works, c)
				break
			}
			futile = cmp.Or(futile, doubt)
		}
	}
	return works, futile
}

// shortest returns the remedy of changes that work together, less those that it can do without.
func (r *Resolver) shortest(req Request, changes []change) Remedy {
	best, _ := r.try(req, changes)
	for i := len(changes) - 2; i >= 0; i-- {
		fewer := slices.Concat(changes[:i], changes[i+1:])
		if remedy, _ := r.try(req, fewer); remedy != nil {
			best, changes = remedy, fewer
		}
	}
	return *best
}

func apply(req Request, changes ...change) Request {
	req = req.clone()
	for _, c := range changes {
		c.apply(&req)
	}
	return req
}

// try makes changes, and returns a remedy if stock OLM can then be brought to an answer that
// runs. If only we would find one, it returns a sentence that says so.
func (r *Resolver) try(req Request, changes []change) (remedy *Remedy, futile string) {
	req = apply(req.withStock(false), changes...)
	ours := r.Step(req)
	if len(ours.Picks) == 0 { // Removing everything is no remedy.
		return nil, ""
	}
	var texts, cautions, commands []string
	var deletes []kubectl.Object
	for _, c := range changes {
		if c.text == "" {
			c.text = "upgrade the cluster to " + req.Cluster.Least(bundlesOf(ours.Changes()))
		}
		texts, deletes = append(texts, c.text), append(deletes, c.deletes...)
		commands = append(commands, c.command)
		if c.caution != "" && !slices.Contains(cautions, c.caution) {
			cautions = append(cautions, c.caution)
		}
	}
	text := phrase.And(texts)
	way, ok := r.steer(req, ours)
	if !ok {
		return nil, fmt.Sprintf("it is not enough to %s: stock OLM then %s, and nothing avoids that", text, r.compareWithStock(req, ours).action)
	}
	if way.text != "" {
		text += ", and " + way.text
	}
	if installs := r.installs(way.step); installs != "" {
		text += "; OLM then installs " + installs
	}
	if len(cautions) > 0 {
		text += " (" + strings.Join(cautions, "; ") + ")"
	}
	commands = slices.DeleteFunc(append(commands, kubectl.Delete(req.Namespace, deletes...)), func(c string) bool { return c == "" })
	return &Remedy{Text: text, Command: strings.Join(commands, " && "), proof: way.request}, ""
}

// installs names what a step brings, dependencies last.
func (r *Resolver) installs(step Step) string {
	var asked, required []*catalog.Bundle
	for _, p := range step.Changes() {
		if p.RequiredBy == nil {
			asked = append(asked, p.Bundle)
		} else {
			required = append(required, p.Bundle)
		}
	}
	text := explain.Names(r.catalogs, asked, phrase.And)
	if len(required) > 0 {
		text += ", with " + explain.Names(r.catalogs, required, phrase.And) + phrase.Agree(len(required), " as a dependency", " as dependencies")
	}
	return strings.TrimPrefix(text, ", with ")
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
	return group.Map(picks, func(p Pick) *catalog.Bundle { return p.Bundle })
}
