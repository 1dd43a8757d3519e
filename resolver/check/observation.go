package check

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
)

// An observation is the least that a rule can say. Those of one rule and package with the same
// cause and severity become one finding, whatever their channels, releases and cluster versions.
type observation struct {
	// severity defaults to the rule's, and pkg to the package of the pass.
	severity finding.Severity
	pkg      string
	channel  string
	// bundle is what the observation is about, or where its edge leads. From is where the edge starts.
	bundle, from *catalog.Bundle
	cluster      *cluster.Cluster
	position     catalog.Position
	// cause must not name a place in a file, since it is also compared with the base.
	cause string
	// detail is one of the things that the finding lists.
	detail string
	// advice is like detail, but the observation is the same as the base's even if its advice differs.
	advice string
	// lasting is set for what is the same as in the base, whichever of the package's releases and channels have it.
	lasting bool
	// templateOnly is set for a fault of a template that its committed catalog does not have.
	templateOnly bool
	// existing is set for what the change has not caused. The driver sets it too.
	existing bool
	// quiet is set for what people need not read. See Finding.Quiet.
	quiet bool
	// message words the finding. That of the newest observation is used.
	message func(all summary) string

	// The driver sets these.
	rule   *Rule
	target *target
	reason string
}

// A findingKey is the same for the observations of one finding.
type findingKey struct {
	rule               *Rule
	severity           finding.Severity
	pkg, cause, reason string
	existing           bool
	// standalone is nil for every target of a series.
	standalone *target
}

func (o *observation) findingKey() findingKey {
	key := findingKey{rule: o.rule, severity: o.severity, pkg: o.pkg, cause: o.cause, reason: o.reason, existing: o.existing}
	if o.target.Standalone {
		key.standalone = o.target
	}
	return key
}

func (o *observation) isInTemplate() bool {
	return slices.ContainsFunc(listings(o.target.Catalogs, o.pkg), func(pkg listing) bool { return pkg.Template == o.position.File })
}

// markRepeats makes an observation quiet if a rule that its own rule repeats has one as severe about the same bundle.
func markRepeats(observations []*observation) {
	type subject struct {
		rule            *Rule
		target          *target
		channel, bundle string
	}
	severities := map[subject]finding.Severity{}
	for _, o := range observations {
		if key := (subject{o.rule, o.target, o.channel, catalog.NameOf(o.bundle)}); !o.existing {
			severities[key] = max(severities[key], o.severity)
		}
	}
	for _, o := range observations {
		for _, better := range o.rule.repeats {
			if severities[subject{better, o.target, o.channel, catalog.NameOf(o.bundle)}] >= o.severity {
				o.quiet = true
			}
		}
	}
}

// markEchoes makes an observation in a standalone target quiet if the series has the same one, at the same place.
func markEchoes(observations []*observation) {
	type statement struct {
		findingKey
		position catalog.Position
	}
	statementOf := func(o *observation) statement {
		s := statement{o.findingKey(), o.position}
		s.standalone = nil
		return s
	}
	inSeries := map[statement]bool{}
	for _, o := range observations {
		if !o.target.Standalone && !o.quiet {
			inSeries[statementOf(o)] = true
		}
	}
	for _, o := range observations {
		o.quiet = o.quiet || o.target.Standalone && inSeries[statementOf(o)]
	}
}

func (o *observation) suppressedBy(s Suppression) bool {
	matches := func(want, got string) bool { return want == "" || want == got }
	return s.Rule == o.rule.ID &&
		matches(s.Package, o.pkg) &&
		matches(s.Channel, o.channel) &&
		matches(s.Bundle, catalog.NameOf(o.bundle))
}
