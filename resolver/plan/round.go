package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/internal/wording/finding"
	"github.com/olmsim/olmsim/internal/wording/kubectl"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/check"
)

func tellRound(tellers []*teller) {
	p := tellers[0].plan
	round := Step{Kind: Round, Stage: tellers[0].here().stage, Namespace: tellers[0].base.Namespace, Round: 1}
	for _, s := range p.Steps {
		round.Round = max(round.Round, s.Round+1)
	}
	var afterwards []Step
	for _, t := range tellers {
		afterwards = append(afterwards, t.take(&round)...)
	}
	round.Text = fmt.Sprintf("Round %d: wait for OLM to install", round.Round)
	if round.NeedsApproval {
		round.Text = fmt.Sprintf("Round %d: approve", round.Round)
	}
	p.Steps = slices.Concat(p.Steps, []Step{round}, afterwards)
}

// take adds the unit's hops to a round, and to the plan what must come before it. It returns what
// must come after.
func (t *teller) take(round *Step) (afterwards []Step) {
	n := t.here()
	o := t.offer(n.state)
	if told := t.lastTold(); told != nil {
		t.settings(told.state, o.from, false)
	}
	var stalled []resolver.Pick
	for _, p := range o.changes {
		hop := Hop{Pick: p, Pinned: o.from.member(p.Bundle.Package).pin != "" && (t.v1 || p.From == nil)}
		for _, m := range t.ledger.take(p) {
			t.migrate(p, m)
		}
		if p.From != nil {
			verdict := t.checkHop(p.From, p.Bundle)
			t.count(p, verdict)
			hop.Checked = verdict.Checked
			if len(verdict.Findings) > 0 {
				hop.Findings = check.NewHops(t.v1).Check(p.From, p.Bundle).Findings
			}
			if steps := t.unblock(n.stage, p, verdict); len(steps) > 0 {
				afterwards, stalled = append(afterwards, steps...), append(stalled, p)
			}
		}
		round.Hops = append(round.Hops, hop)
	}
	if len(o.from.members) > 1 && t.resolvers[n.stage].Resolve(t.request(o.from)).Varies {
		t.warn(t.plan, "OLM takes competing subscriptions in a random order, so round %d can come out differently: compare its InstallPlan with this one", round.Round)
	}
	t.at++
	round.NeedsApproval = round.NeedsApproval || t.gated
	round.Commands = append(round.Commands, t.roundCommands(o, stalled)...)
	return afterwards
}

// lastTold returns the node whose pins the cluster has by now, or nil if begin has set the next round's.
func (t *teller) lastTold() *node {
	n := t.here()
	for n.move == Setting {
		n = n.parent
	}
	if n.parent == nil {
		return nil
	}
	return n
}

func (t *teller) count(p resolver.Pick, verdict finding.Hop) {
	if t.plan.Hops++; !verdict.Checked {
		t.plan.Unchecked++
	}
	for _, doubt := range p.Fit.Doubts {
		if doubt != t.clusters[t.here().stage].Refuses(p.Bundle, false) {
			t.warn(t.plan, "%s %s", p.Bundle.Package, doubt)
		}
	}
}

// notRunning reports whether an installed bundle's CSV has not succeeded by a stage.
func (u *unit) notRunning(stage int, b *catalog.Bundle) bool {
	hangs := func(stage int) bool {
		return resolver.Step{Picks: []resolver.Pick{{Action: resolver.Install, Fit: u.clusters[stage].Fit(b)}}}.Harm() != ""
	}
	if !slices.Contains(u.base.Installed(), b) {
		return !u.v1 && hangs(stage)
	}
	freed := hangs(0) && !hangs(stage)
	return !u.v1 && u.base.Phases[b].Failing() && !freed
}

// roundCommands approves a round if it needs that, and waits for it. The approval finds the
// InstallPlan by a bundle in it, so that it cannot approve a stale one.
func (t *teller) roundCommands(o *offer, stalled []resolver.Pick) []string {
	first := o.changes[0].Bundle
	if t.v1 {
		show := kubectl.Command("", "get", "clusterextension")
		if !t.gated {
			return []string{show}
		}
		return []string{t.patch(o.from.members[0], `"version":`+quote(first.Version.String())), show}
	}
	var commands []string
	if t.gated {
		find := kubectl.Command(t.base.Namespace, "get", "installplan", "-o", "go-template={{range $p := .items}}{{range .spec.clusterServiceVersionNames}}"+
			"{{if and (eq . "+strconv.Quote(first.Name)+") (not $p.spec.approved)}}{{$p.metadata.name}} {{end}}{{end}}{{end}}")
		commands = append(commands, kubectl.On(find, t.base.Namespace, "patch", "installplan", "--type", "merge", "-p", `{"spec":{"approved":true}}`))
	} else if t.nextMove() == Round || t.Stock { // The CSV may be replaced before anyone sees it succeed.
		return []string{kubectl.Command(t.base.Namespace, "get", kubectl.CSV)}
	}
	if len(stalled) > 0 {
		return commands
	}
	return append(commands, t.waitCommand(o.changes...))
}

func (u *unit) waitCommand(picks ...resolver.Pick) string {
	words := []string{"--for=jsonpath={.status.phase}=Succeeded"}
	for _, p := range picks {
		words = append(words, kubectl.Object{Resource: kubectl.CSV, Name: p.Bundle.Name}.String())
	}
	return "until " + kubectl.Command(u.base.Namespace, "wait", words...) + "; do sleep 10; done"
}

func (t *teller) migrate(p resolver.Pick, m migration) {
	if t.Stock {
		return
	}
	stored := "the cluster has stored"
	if !m.certain {
		stored = "an earlier release may have stored"
	}
	crd := kubectl.Object{Resource: "crd", Name: m.crd}.String()
	t.add(Manual, fmt.Sprintf("Migrate the resources of the CRD %s, since %s drops %s, which %s (crd-stored-version-removed)", m.crd, p.Bundle.Name, phrase.And(m.drop), stored),
		kubectl.Command("", "get", crd, "-o", "jsonpath={.status.storedVersions}"),
		kubectl.Command("", "get", "--all-namespaces", "-o", "json", "--", m.crd)+" | "+kubectl.Command("", "replace", "-f", "-"),
		kubectl.Command("", "patch", crd, "--subresource", "status", "--type", "merge", "-p", `{"status":{"storedVersions":`+quote(m.remain)+`}}`),
	).Name = p.Bundle.Package
}

// unblock returns the steps without which a hop that has begun does not finish.
func (t *teller) unblock(stage int, p resolver.Pick, verdict finding.Hop) []Step {
	var steps []Step
	add := func(text string, o kubectl.Object) {
		step := Step{Kind: Manual, Stage: stage, Namespace: t.base.Namespace, Name: p.Bundle.Package, Text: text}
		step.Commands = []string{kubectl.Delete(t.base.Namespace, o)}
		steps = append(steps, step)
	}
	if t.Stock {
		return nil
	}
	for _, name := range verdict.Deployments {
		add(fmt.Sprintf("Once OLM tries to install %s, delete the Deployment %s, whose selector it changes (deployment-selector-changed)", p.Bundle.Name, name),
			kubectl.Object{Resource: "deployment", Name: name})
	}
	if t.notRunning(stage, p.From) {
		add(fmt.Sprintf("Once %s exists, delete the CSV %s, which is not running and so is not removed", p.Bundle.Name, p.From.Name),
			kubectl.Object{Resource: kubectl.CSV, Name: p.From.Name})
	}
	if last := len(steps) - 1; last >= 0 && !t.v1 {
		steps[last].Commands = append(steps[last].Commands, t.waitCommand(p))
	}
	return steps
}
