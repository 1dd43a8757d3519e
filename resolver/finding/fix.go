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
	// Restored names the releases that are no longer skipped, so that OLM installs them again.
	Restored []string
	// OnRequest is set for a fix that --fix makes only if its rule is named.
	OnRequest bool
}

// Jump is an upgrade in one channel.
type Jump struct {
	Channel  string
	From, To *catalog.Bundle
}
