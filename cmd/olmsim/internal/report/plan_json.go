package report

import (
	"bytes"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/plan"
)

type planJSON struct {
	Feasible    bool              `json:"feasible"`
	Proved      bool              `json:"proved"`
	Furthest    string            `json:"furthest"`
	Steps       []stepJSON        `json:"steps"`
	Finally     []settingJSON     `json:"finally"`
	Operators   []operatorJSON    `json:"operators"`
	Explanation []string          `json:"explanation"`
	Remedies    []string          `json:"remedies"`
	Warnings    []string          `json:"warnings"`
	Problems    []planProblemJSON `json:"problems"`
	Blockers    []blockerJSON     `json:"blockers"`
	Unchecked   []string          `json:"unchecked"`
	Hops        int               `json:"hops"`
	HopsLeft    int               `json:"uncheckedHops"`
}

type planProblemJSON struct {
	problemJSON
	Removed bool `json:"removed"`
}

type blockerJSON struct {
	Package   string `json:"package"`
	Namespace string `json:"namespace,omitzero"`
	Bundle    string `json:"bundle"`
	From      string `json:"from"`
	To        string `json:"to"`
	Code      string `json:"code"`
	Message   string `json:"message"`
}

type stepJSON struct {
	Kind        plan.Kind     `json:"kind"`
	Round       int           `json:"round,omitzero"`
	Package     string        `json:"package,omitzero"`
	From        string        `json:"from"`
	To          string        `json:"to"`
	Channel     string        `json:"channel,omitzero"`
	Catalog     string        `json:"catalog,omitzero"`
	Namespace   string        `json:"namespace,omitzero"`
	Approval    string        `json:"approval,omitzero"`
	StartingCSV string        `json:"startingCSV,omitzero"`
	Version     string        `json:"version,omitzero"`
	RequiredBy  string        `json:"requiredBy,omitzero"`
	Checked     *bool         `json:"checked,omitzero"`
	Findings    []findingJSON `json:"findings,omitempty"`
	Text        string        `json:"text,omitzero"`
	Before      []settingJSON `json:"before,omitempty"`
	Commands    []string      `json:"commands,omitempty"`
}

type settingJSON struct {
	Namespace string   `json:"namespace,omitzero"`
	Text      string   `json:"text"`
	Commands  []string `json:"commands"`
}

type operatorJSON struct {
	Package       string     `json:"package"`
	Namespace     string     `json:"namespace,omitzero"`
	Channel       string     `json:"channel"`
	Bundle        string     `json:"bundle"`
	Head          string     `json:"head"`
	Stop          string     `json:"stop"`
	NewerChannels []string   `json:"newerChannels"`
	Clusters      []stayJSON `json:"clusters"`
}

type stayJSON struct {
	Version string      `json:"version"`
	Bundles []string    `json:"bundles"`
	Marks   []plan.Mark `json:"marks"`
	Status  plan.Status `json:"status"`
	Basis   string      `json:"basis"`
}

// PlanJSON writes a plan with a step for each hop. A setting goes with the step that it comes before.
func PlanJSON(out *bytes.Buffer, p *plan.Plan) { writeJSON(out, jsonOfPlan(p)) }

func jsonOfPlan(p *plan.Plan) planJSON {
	all := planJSON{Feasible: p.Feasible, Proved: p.Proved, Furthest: p.Clusters[p.Furthest].Minor(), Warnings: slices.Concat(p.Warnings, hopWarnings(p)),
		Unchecked: planUnchecked(p), Hops: p.Hops, HopsLeft: p.Unchecked}
	for _, s := range p.Steps {
		if s.Kind == plan.Setting {
			all.Finally = append(all.Finally, settingJSON{s.Namespace, s.Text, s.Commands})
			continue
		}
		steps := stepsOf(p, s)
		steps[0].Before, steps[0].Commands, all.Finally = all.Finally, s.Commands, nil
		all.Steps = append(all.Steps, steps...)
	}
	if !p.Feasible {
		all.Explanation = []string{PlanHeadline(p)}
	}
	for _, note := range p.Explanation {
		all.Explanation = slices.Concat(all.Explanation, []string{within(p, note.Namespace, note.Headline)}, note.Sentences())
		all.Remedies = append(all.Remedies, group.Map(note.Remedies, remedyLine)...)
	}
	for _, op := range p.Operators {
		each := operatorJSON{op.Package, op.Namespace, op.Channel, catalog.NameOf(op.Bundle), catalog.NameOf(op.Head), op.Stop, op.NewerChannels, nil}
		for i, stay := range op.Stays {
			each.Clusters = append(each.Clusters, stayJSON{p.Clusters[i].Minor(), group.Map(stay.Bundles, catalog.NameOf), stay.Marks, stay.Status, stay.Basis})
		}
		all.Operators = append(all.Operators, each)
	}
	all.Problems = group.Map(p.Problems, func(each plan.Problem) planProblemJSON {
		return planProblemJSON{jsonOfProblem(each.Problem), each.Removed}
	})
	all.Blockers = group.Map(p.Blockers, func(b plan.Blocker) blockerJSON {
		from, to := p.Clusters[b.Stage].Minor(), p.Clusters[b.Stage+1].Minor()
		return blockerJSON{b.Package, b.Namespace, b.Bundle.Name, from, to, string(b.Reason.Code), b.Bundle.Name + " " + b.Reason.Message}
	})
	return all
}

func stepsOf(p *plan.Plan, s plan.Step) []stepJSON {
	step := stepJSON{Kind: s.Kind, Namespace: s.Namespace, From: s.From, To: s.To, Text: s.Text}
	switch s.Kind {
	case plan.Round:
		return group.Map(s.Hops, func(h plan.Hop) stepJSON { return hopJSON(p, s, h) })
	case plan.CatalogSwitch:
		step.Catalog = s.Name
	case plan.ChannelChange:
		step.Package, step.Channel = s.Name, s.To
	default:
		step.Package = s.Name
	}
	return []stepJSON{step}
}

func hopJSON(p *plan.Plan, s plan.Step, h plan.Hop) stepJSON {
	step := stepJSON{Kind: s.Kind, Round: s.Round, Package: h.Bundle.Package, From: catalog.NameOf(h.From), To: h.Bundle.Name, Channel: h.Channel,
		Catalog: h.Catalog, Namespace: s.Namespace, Approval: "Automatic", RequiredBy: catalog.NameOf(h.RequiredBy)}
	if s.NeedsApproval {
		step.Approval = "Manual"
	}
	if h.From != nil {
		step.Checked, step.Findings = &h.Checked, findingsJSON(h.Findings)
	}
	if h.Pinned && p.OLM.PinsByVersion() {
		step.Version = h.Bundle.Version.String()
	} else if h.Pinned {
		step.StartingCSV = h.Bundle.Name
	}
	return step
}
