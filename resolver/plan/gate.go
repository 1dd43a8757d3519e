package plan

import (
	"fmt"
	"slices"
)

// findGate looks for the first round that must not simply happen. OLM does not pause between
// rounds, so it must be stopped before whatever sets that run of them off.
func (t *teller) findGate() (int, string) {
	if t.Stock {
		return -1, ""
	}
	stored := t.newLedger()
	for i, n := range t.path {
		o, reason := t.offer(n.state), ""
		switch taken := i+1 < len(t.path) && t.path[i+1].move == Round; {
		case len(o.changes) == 0:
		case len(o.refusals) > 0:
			reason = "OLM would go on to " + o.refusals[0].Bundle.Name
		case !taken:
			reason = "OLM would go on to " + o.changes[0].Bundle.Name
		default:
			for _, p := range o.changes {
				if len(stored.take(p)) > 0 {
					reason = p.Bundle.Name + " must wait for a migration"
				} else if m := o.from.member(p.Bundle.Package); m.pin != n.member(p.Bundle.Package).pin {
					reason = "OLM would go past " + p.Bundle.Name
				}
			}
		}
		if reason != "" {
			for t.path[i].move == Round || t.path[i].move == Setting {
				i--
			}
			return i, reason
		}
	}
	return -1, ""
}

func (t *teller) gateBefore(index int) {
	if index == t.gateAt && !t.gated {
		t.gated = true
		t.closeGate()
	}
}

// gatekeeper is the member whose setting holds the whole unit back.
func (t *teller) gatekeeper() (m member, exists bool) {
	i := slices.IndexFunc(t.start.members, t.exists)
	return t.here().members[max(i, 0)], i >= 0 || t.here().parent != nil && t.here().move != Setting
}

func (t *teller) closeGate() {
	switch m, exists := t.gatekeeper(); {
	case !exists: // It is created with the setting.
	case !t.v1:
		t.add(Setting, fmt.Sprintf("Switch %s to Manual approval first, since %s", m.pkg, t.gateReason), t.patch(m, `"installPlanApproval":"Manual"`))
	case m.installed != nil:
		version := m.installed.Version.String()
		t.add(Setting, fmt.Sprintf("Pin %s to version %s first, since %s", m.pkg, version, t.gateReason), t.patch(m, `"version":`+quote(version)))
	}
}

func (t *teller) openGate() {
	if t.v1 {
		m, version := t.here().members[0], "null"
		if asked := t.extension(m).Version; asked != "" {
			version = quote(asked)
		}
		t.add(Setting, "Lift the pin on "+m.pkg+", if it is to follow its channel again", t.patch(m, `"version":`+version))
		return
	}
	m, _ := t.gatekeeper()
	t.add(Setting, "Switch "+m.pkg+" back to Automatic approval, if you wish", t.patch(m, `"installPlanApproval":"Automatic"`))
}
