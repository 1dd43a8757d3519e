package collect

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// A gap is something that was assumed or passed over.
type gap struct {
	unread.Part
	// doubt, if it is set, decides the effect once all has been read.
	doubt doubt
	// quiet is set for a gap that is worth telling only if it is decisive.
	quiet bool
}

// A doubt is a set of things that a gap may hide. It is decisive where the dumps lack one of them.
type doubt int

const (
	// mayAddOperators is for manifests, which are minor where a cluster has told its own operators.
	mayAddOperators doubt = 1 << iota
	mayBeSubscriptions
	mayBeCSVs
	// mayBeAKind is for a file that tells nothing of what it was to hold.
	mayBeAKind = mayBeSubscriptions | mayBeCSVs
)

// gapf records what was assumed, or a detail that is lacking.
func (s *Snapshot) gapf(format string, args ...any) {
	s.gaps = append(s.gaps, gap{Part: unread.Part{Effect: unread.Minor, Message: fmt.Sprintf(format, args...)}})
}

// passedOver returns the gap for some of a file, which an error has kept from being read.
func passedOver(effect unread.Effect, file string, err error) gap {
	part := unread.Because(effect, fmt.Errorf("passed over %w", err))
	part.File = file
	return gap{Part: part}
}

// passOver records a part of a dump that was not read, so that no kind counts as read in full.
func (s *Snapshot) passOver(effect unread.Effect, file string, err error) {
	s.incomplete = true
	s.gaps = append(s.gaps, passedOver(effect, file, err))
}

// passOverInDoubt records something that was not read, and may not matter.
func (s *Snapshot) passOverInDoubt(d doubt, file string, err error) {
	s.gaps = append(s.gaps, gap{Part: passedOver(unread.Minor, file, err).Part, doubt: d})
}

// suspect records what is harmless in a whole dump, and may explain why one is not whole.
func (s *Snapshot) suspect(d doubt, file string, err error) {
	s.gaps = append(s.gaps, gap{Part: passedOver(unread.Minor, file, err).Part, doubt: d, quiet: true})
}

// refusef records that a kind could not be listed at all. Without Subscriptions or CSVs, most faults go unseen.
func (s *Snapshot) refusef(k kind, file, format string, args ...any) {
	part := unread.Part{Effect: unread.Minor, File: file, Message: fmt.Sprintf(format, args...)}
	if slices.Contains([]string{subscriptionKind, csvKind}, k.api.Kind) {
		part.Effect = unread.Decisive
	}
	s.gaps = append(s.gaps, gap{Part: part})
}

// lacks returns what the dumps show to be missing.
func (s *Snapshot) lacks() (lacking doubt) {
	if s.live {
		return 0
	}
	if len(s.missingFromDumps()[csvKind]) > 0 {
		lacking |= mayBeCSVs
	}
	if s.dumpsHave(subscriptionKind) {
		return lacking
	}
	// A cluster has no Subscription if it runs only OLM's own CSV, or only OLM v1.
	isOperator := func(k key) bool { return k.name != "packageserver" }
	needsNone := (s.dumpsHave(csvKind) || s.dumpsHave(extensionKind)) && !slices.ContainsFunc(slices.Collect(maps.Keys(s.csvs)), isOperator)
	if len(s.seen) > 0 && !needsNone {
		lacking |= mayBeSubscriptions
	}
	return lacking | mayAddOperators
}

func (s *Snapshot) addGaps(p *cluster.Profile) {
	lacking := s.lacks()
	for _, g := range group.Distinct(s.gaps) {
		isDecisive := g.Effect == unread.Decisive || g.doubt&lacking != 0
		if g.quiet && !isDecisive {
			continue
		}
		message := withoutLogin(g.Message)
		p.Gaps = append(p.Gaps, message)
		if isDecisive {
			p.Unread = append(p.Unread, unread.Part{File: withoutLogin(g.File), Line: g.Line, Message: message})
		}
	}
}

var (
	// dumpStart is how kubectl's YAML and JSON begin, which no log or prose does.
	dumpStart = regexp.MustCompile(`^\x{feff}?(?:(?:#|\$ |Warning:).*\n)*(?:---\s*)?(?:\{\s*")?(?:apiVersion|clientVersion)"?:`)
	// dumpName is that of a file, or of its directory, for a kind that every cluster with OLM has.
	dumpName = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:csvs?|clusterserviceversions?|subs?|subscriptions?|installplans?|olm)(?:[^a-z/\\][^/\\]*)?$|` +
		`(?:clusterserviceversions|subscriptions|installplans)[/\\][^/\\]*$`)
)
