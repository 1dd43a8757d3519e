package finding

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/edit/patch"
)

// Fix is the smallest change to the sources that removes a finding.
type Fix struct {
	// Summary says what to do, in one sentence.
	Summary string
	Edits   []patch.Edit
	// Jumps has the upgrades that OLM will make, and did not before.
	Jumps []Jump
}

// Jump is an upgrade in one channel.
type Jump struct {
	Channel  string
	From, To *catalog.Bundle
}
