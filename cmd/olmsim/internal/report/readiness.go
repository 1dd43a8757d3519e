package report

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// readinessUnchecked is what neither a catalog nor a profile tells.
var readinessUnchecked = []string{
	"whether an operator relies on its OperatorCondition, which OLM v1 does not create",
	"the spec.config of Subscriptions",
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
}

// ReadinessJSON writes which operators can move to OLM v1.
func ReadinessJSON(out *bytes.Buffer, on *cluster.Cluster, operators []resolver.OperatorReadiness) {
	rows := group.Map(operators, func(o resolver.OperatorReadiness) operatorReadinessJSON {
		return operatorReadinessJSON{
			Namespace: o.Namespace, Package: o.Package, Bundle: catalog.NameOf(o.Bundle), Verdict: o.Verdict, From: o.From.Minor(),
			Reasons: reasonsJSON(o.Reasons), Newer: catalog.NameOf(o.Newer), NewerFrom: o.NewerFrom.Minor(), Watches: o.Watches,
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
	}
	p.gap()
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
	return lines
}
