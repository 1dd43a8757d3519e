package collect

import (
	"fmt"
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
}

type doubt int

const (
	// mayAddOperators is for manifests, which are minor where a cluster has told its own operators.
	mayAddOperators doubt = iota + 1
	// mayBeAKind is for a file that tells nothing of what it was to hold. It is decisive where the dumps lack their Subscriptions or CSVs.
	mayBeAKind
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

// passOverManifests records manifests that were not read.
func (s *Snapshot) passOverManifests(file string, err error) {
	s.gaps = append(s.gaps, gap{Part: passedOver(unread.Decisive, file, err).Part, doubt: mayAddOperators})
}

// refusef records that a kind could not be listed at all. Without Subscriptions or CSVs, most faults go unseen.
func (s *Snapshot) refusef(k kind, file, format string, args ...any) {
	part := unread.Part{Effect: unread.Minor, File: file, Message: fmt.Sprintf(format, args...)}
	if slices.Contains([]string{subscriptionKind, csvKind}, k.api.Kind) {
		part.Effect = unread.Decisive
	}
	s.gaps = append(s.gaps, gap{Part: part})
}

func (s *Snapshot) addGaps(p *cluster.Profile) {
	clusterWasRead := s.live || s.dumpsHave(subscriptionKind)
	lacksKind := !s.live && len(s.seen) > 0 && (!clusterWasRead || len(s.missingFromDumps()[csvKind]) > 0)
	for _, g := range group.Distinct(s.gaps) {
		isDecisive := g.Effect == unread.Decisive
		switch g.doubt {
		case mayAddOperators:
			isDecisive = !clusterWasRead
		case mayBeAKind:
			isDecisive = lacksKind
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
	dumpStart = regexp.MustCompile(`^\x{feff}?(?:---\s*)?(?:\{\s*")?(?:apiVersion|clientVersion)"?:`)
	// dumpName is that of a file, or of its directory, for a kind that every cluster with OLM has.
	dumpName = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:csvs?|clusterserviceversions?|subs?|subscriptions?|installplans?|olm)(?:[^a-z/\\][^/\\]*)?$|` +
		`(?:clusterserviceversions|subscriptions|installplans)[/\\][^/\\]*$`)
)
