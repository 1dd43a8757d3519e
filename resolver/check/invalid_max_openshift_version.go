package check

import (
	"fmt"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/finding"
)

var invalidMaxOpenShiftVersion = &Rule{
	ID:       "invalid-max-openshift-version",
	Severity: finding.Error,
	Doc: "An olm.maxOpenShiftVersion that OLM cannot read, or misreads, as it does an unquoted 4.10. " +
		"A warning for spellings that only OLM v0 takes.",
	perRelease: true,
	run: func(p *pass) {
		for _, b := range p.bundlesWith(anyBundle) {
			severity, predicate := judgeOpenShiftLimit(b)
			if predicate == "" {
				continue
			}
			p.report(observation{
				severity: severity, bundle: b, position: b.MaxOpenShiftVersion[0].Position, cause: predicate,
				message: func(all summary) string { return all.sentence(predicate) },
			})
		}
	},
}

// judgeOpenShiftLimit returns what is wrong with a bundle's limit, as a predicate of the bundle, or "".
func judgeOpenShiftLimit(b *catalog.Bundle) (finding.Severity, string) {
	switch limit, err := b.MaxOpenShift(); {
	case err != nil:
		return finding.Error, fmt.Sprintf(`%v. That blocks every minor upgrade of a cluster where it is installed. Give one value, such as "4.16".`, err)
	case limit == nil:
	case limit.Misread:
		return finding.Error, fmt.Sprintf("has the unquoted olm.maxOpenShiftVersion %s, which reaches OLM as %s "+
			`and so blocks the upgrade of any later cluster. Write "%[1]s", in quotes.`, limit.Written, limit)
	case limit.Written != limit.String():
		return finding.Warning, fmt.Sprintf("has the olm.maxOpenShiftVersion %q. "+
			`Under OLM v1 that spelling is refused, and blocks cluster upgrades. Write "%s".`, limit.Written, limit)
	}
	return 0, ""
}
