package extensions

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A figure is something that is counted over all the stories played.
type figure string

const (
	foreseen       figure = "stories with OLM v1's state after every action"
	unforeseen     figure = "stories without"
	stuckSeen      figure = "stuck extensions that are errors"
	stuckUnseen    figure = "stuck extensions that are not"
	falseError     figure = "errors for extensions that are in order"
	noCommands     figure = "errors with no command to run"
	mended         figure = "first remedies after which the extension is in order, or gone"
	stopped        figure = "first remedies that stop, and say so"
	stillStuck     figure = "first remedies that end well, with the extension still stuck"
	lostResource   figure = "resources that a first remedy loses"
	lostField      figure = "resources that lose a field, unannounced"
	lostNamedField figure = "resources that lose a field, as announced"
)

// figures has the stories in which each figure was counted.
type figures struct {
	mu      sync.Mutex
	stories map[figure][]string
}

func (f *figures) note(story string, counted figure) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.stories[counted] = append(f.stories[counted], story)
}

func (f *figures) String() string {
	var text strings.Builder
	for _, each := range []figure{
		foreseen, unforeseen, stuckSeen, stuckUnseen, falseError, noCommands, mended, stopped, stillStuck, lostResource, lostField, lostNamedField,
	} {
		fmt.Fprintf(&text, "\n%4d %s %s", len(f.stories[each]), each, slices.Sorted(slices.Values(f.stories[each])))
	}
	return text.String()
}
