package check

import (
	"fmt"

	"github.com/olmsim/olmsim/internal/declared"
)

var invalidMaxOpenShiftVersion = &Rule{
	ID:       "invalid-max-openshift-version",
	Severity: Error,
	Doc:      "An olm.maxOpenShiftVersion that OLM cannot read, or misreads, as it does an unquoted 4.10. A warning for spellings that only OLM v0 takes.",
	run: func(p *pass) {
		for _, pkg := range p.packages() {
			for _, b := range pkg.Bundles {
				severity, predicate := Error, ""
				switch limit, err := declared.MaxOpenShift(b); {
				case err != nil:
					predicate = fmt.Sprintf(`%v. That blocks every minor upgrade of a cluster where it is installed. Give one value, such as "4.16".`, err)
				case limit == nil:
					continue
				case limit.Misread:
					predicate = fmt.Sprintf(`has the unquoted olm.maxOpenShiftVersion %s, which reaches OLM as %s and so blocks the upgrade of any later cluster. Write "%[1]s", in quotes.`, limit.Written, limit)
				case limit.Written != limit.String():
					severity = Warning
					predicate = fmt.Sprintf(`has the olm.maxOpenShiftVersion %q. Under OLM v1 that spelling is refused, and blocks cluster upgrades. Write "%s".`, limit.Written, limit)
				default:
					continue
				}
				p.report(observation{severity: severity, pkg: pkg.Name, bundle: b, position: b.MaxOpenShiftVersion[0].Position, cause: predicate,
					say: func(all folded) string { return all.bundles() + " " + all.verb(predicate) }})
			}
		}
	},
}
