package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/wording"
)

// readinessUnchecked is what neither a catalog nor a profile tells.
var readinessUnchecked = []string{
	"whether an operator relies on its OperatorCondition, which OLM v1 does not create",
	"whether its maker supports it under OLM v1",
}

type readinessJSON struct {
	Cluster   string                  `json:"cluster"`
	Operators []operatorReadinessJSON `json:"operators"`
	Unchecked []string                `json:"unchecked"`
}

type operatorReadinessJSON struct {
	Namespace string           `json:"namespace"`
	Package   string           `json:"package"`
	Bundle    string           `json:"bundle,omitzero"`
	Verdict   resolver.Verdict `json:"verdict"`
	From      string           `json:"from,omitzero"`
	Reasons   []reasonJSON     `json:"reasons"`
	Newer     string           `json:"newer,omitzero"`
	NewerFrom string           `json:"newerFrom,omitzero"`
	Watches   []string         `json:"watches,omitempty"`
	Move      *moveJSON        `json:"move,omitzero"`
}

type moveJSON struct {
	WaitFor []string     `json:"waitFor,omitempty"`
	Channel string       `json:"channel"`
	Version string       `json:"version"`
	Adopt   []objectJSON `json:"adopt"`
	// AdoptIsPartial is set where the bundle's manifests were not loaded.
	AdoptIsPartial bool     `json:"adoptIsPartial"`
	Loses          []string `json:"loses"`
}

type objectJSON struct {
	Namespace string `json:"namespace,omitempty"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
}

func jsonOfMove(m *resolver.Move) *moveJSON {
	if m == nil {
		return nil
	}
	adopt := group.Map(m.Adopt, func(o lifecycle.Object) objectJSON { return objectJSON(o) })
	return &moveJSON{m.Unfinished, m.Channel, m.Version, adopt, m.Partial, append(moveLosses(m), noWayBack)}
}

const noWayBack = "Deleting the extension is no way back: OLM v1 then deletes its CRDs with all their resources, even if it has never installed."

// moveLosses has a sentence for each thing that one operator's move loses.
func moveLosses(m *resolver.Move) []string {
	var losses []string
	if len(m.Converted) > 0 {
		losses = append(losses, "The conversion of "+phrase.And(m.Converted)+" is off in between: a resource that is written then can lose fields for good.")
	}
	if m.Deleted == nil {
		losses = append(losses, "Any ConfigMap, Secret or Service of its bundle is deleted with the CSV, edits too.")
	} else if len(m.Deleted) > 0 {
		objects := group.Map(m.Deleted, func(o cluster.Object) lifecycle.Object { return lifecycle.Object{Kind: o.Kind, Name: o.Name} })
		losses = append(losses, "Deleting the CSV deletes "+wording.ObjectNames(objects)+", edits too.")
	}
	if len(m.Config) > 0 {
		losses = append(losses, "The Subscription's spec.config ("+phrase.And(m.Config)+") is lost.")
	}
	return losses
}

func moveSteps(m *resolver.Move) []string {
	var lines []string
	if len(m.Unfinished) > 0 {
		lines = append(lines, "Wait for the InstallPlan "+phrase.And(m.Unfinished)+", which would make the CSV again.")
	}
	lines = append(lines, "Pin "+phrase.If(m.Channel != "", "the channel "+m.Channel+" and ")+"the version "+m.Version+".")
	if len(m.Adopt) > 0 {
		lines = append(lines, "Adopt "+wording.ObjectNames(m.Adopt)+".")
	}
	if m.Partial {
		lines = append(lines, "Adopt any ClusterRole, Role or binding of its bundle too; --bundles or --pull would name them.")
	}
	return lines
}

// howToMove is the same for every operator.
func (p *Page) howToMove() {
	p.text(plain, "To move one: once its InstallPlan is complete, delete its Subscription and then its CSV; create a ClusterExtension with that pin; and adopt each object. "+
		"The operator is down in between. olmsim diagnose then has these commands, with their checks:")
	p.command("kubectl label OBJECT app.kubernetes.io/managed-by=Helm")
	p.command("kubectl annotate OBJECT meta.helm.sh/release-name=EXTENSION meta.helm.sh/release-namespace=NAMESPACE")
	p.hang(yellow, "! ", 2, plain, noWayBack)
	p.gap()
}

// ReadinessJSON writes which operators can move to OLM v1.
func ReadinessJSON(out *bytes.Buffer, on *cluster.Cluster, operators []resolver.OperatorReadiness) {
	rows := group.Map(operators, func(o resolver.OperatorReadiness) operatorReadinessJSON {
		return operatorReadinessJSON{
			Namespace: o.Namespace, Package: o.Package, Bundle: catalog.NameOf(o.Bundle), Verdict: o.Verdict, From: o.From.Minor(),
			Reasons: reasonsJSON(o.Reasons), Newer: catalog.NameOf(o.Newer), NewerFrom: o.NewerFrom.Minor(), Watches: o.Watches,
			Move: jsonOfMove(o.Move),
		}
	})
	writeJSON(out, readinessJSON{Cluster: on.String(), Operators: rows, Unchecked: readinessUnchecked})
}

var readinessWords = map[resolver.Verdict]string{
	resolver.CanMove: "can move", resolver.CannotMove: "cannot", resolver.MayMove: "unknown", resolver.Moved: "on v1",
}

// ReadinessText writes a row for each operator, and under it why it cannot move.
func ReadinessText(p *Page, on *cluster.Cluster, operators []resolver.OperatorReadiness) {
	count := map[resolver.Verdict]int{}
	var namespaceWidth, nameWidth int
	for _, o := range operators {
		count[o.Verdict]++
		namespaceWidth = max(namespaceWidth, columns(o.Namespace))
		nameWidth = max(nameWidth, columns(cmp.Or(catalog.NameOf(o.Bundle), o.Package)))
	}
	onV0 := phrase.Count(len(operators)-count[resolver.Moved], "operator")
	p.text(bold, fmt.Sprintf("%d of %s can move to OLM v1 on %s.", count[resolver.CanMove], onV0, cmp.Or(on.String(), "this cluster")))
	p.gap()
	for _, o := range operators {
		lead := "  " + phrase.If(namespaceWidth > 0, pad(o.Namespace, namespaceWidth)) + pad(cmp.Or(catalog.NameOf(o.Bundle), o.Package), nameWidth)
		verdict := readinessWords[o.Verdict]
		if o.Verdict != resolver.CanMove && o.From != nil {
			verdict += "; can move from " + o.From.String()
		}
		colour := map[resolver.Verdict]style{resolver.CanMove: green, resolver.CannotMove: red, resolver.MayMove: yellow}
		p.row(plain, lead, colour[o.Verdict], verdict)
		for _, line := range readinessLines(o, on) {
			p.hang(plain, "      ", 8, plain, line)
		}
		if o.Move != nil {
			for _, loss := range moveLosses(o.Move) {
				p.hang(yellow, "      ! ", 8, plain, loss)
			}
		}
	}
	p.gap()
	if slices.ContainsFunc(operators, func(o resolver.OperatorReadiness) bool { return o.Move != nil }) {
		p.howToMove()
	}
	p.unchecked(readinessUnchecked)
}

func readinessLines(o resolver.OperatorReadiness, on *cluster.Cluster) []string {
	lines := group.Map(o.Reasons, func(r cluster.Reason) string { return "It " + r.Message + "." })
	if o.Newer != nil {
		later := o.NewerFrom.Minor() != on.Minor()
		lines = append(lines, o.Newer.Name+" can move"+phrase.If(later, " from "+o.NewerFrom.String())+".")
	}
	if len(o.Watches) > 0 && (o.From != nil || o.Newer != nil) {
		lines = append(lines, "It now watches only "+strings.Join(phrase.Few(o.Watches, 3), ", ")+", and under OLM v1 would watch every namespace.")
	}
	if o.Move != nil {
		lines = append(lines, moveSteps(o.Move)...)
	}
	return lines
}
