package search

import "slices"

// A cost says how bad a path is. Each measure counts only among paths that are equal in those before it.
type cost [measures]int32

// The measures, most important first.
const (
	// unmet counts the operators that end uninstalled, or not as a person has asked.
	unmet = iota
	// unresolved counts the stages that end with a resolution that fails, and interrupted those that begin so.
	unresolved
	interrupted
	// heldBack counts the sound rounds and first installs that the cluster does not wait for, and the
	// pins and changes of channel that keep an operator back.
	heldBack
	// unsupported counts the times that a release meets or leaves a stage on which its maker does not support it.
	unsupported
	// oddChannels weighs the changes to a channel that is deprecated, or of another kind.
	oddChannels
	// jumps adds up the square of the minors that each change of channel moves an operator by.
	jumps
	edits
	// hasty counts the changes that leave a channel before its head is reached.
	hasty
	// mistimed is higher for a change of channel that comes sooner than it must, or later than was asked.
	mistimed
	rounds
	// late adds up the stages of the rounds.
	late

	measures
)

func (c cost) plus(other cost) cost {
	for i := range c {
		c[i] += other[i]
	}
	return c
}

func (c cost) compare(other cost) int { return slices.Compare(c[:], other[:]) }

func oneIf(applies bool) int32 {
	if applies {
		return 1
	}
	return 0
}
