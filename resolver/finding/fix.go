package finding

import "github.com/olmsim/olmsim/catalog"

// Fix is the smallest change to the sources that removes a finding.
type Fix struct {
	// Summary says what to do, in one sentence.
	Summary string
	Edits   []TextEdit
	// Jumps has the upgrades that OLM will make, and did not before.
	Jumps []Jump
}

// TextEdit puts Text in the place of a file's bytes from Start up to End.
type TextEdit struct {
	File       string
	Start, End int
	Text       string
}

// Jump is an upgrade in one channel.
type Jump struct {
	Channel  string
	From, To *catalog.Bundle
}
