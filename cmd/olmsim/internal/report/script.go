package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/runbook"
)

const scriptHeader = `#
# This changes the cluster of kubectl's current context. Each step checks what it expects, and the
# script stops with the cause if that fails (exit 1) or if a person must act (exit 3). Run it again
# to go on from there. OLMSIM_TIMEOUT is the number of seconds that a wait may take; it is 900.
# What it deletes or rewrites, it first saves to a new directory olmsim-saved.* in the current one.
#
# The steps are at the end. What is in single quotes is meant as it stands, be it a $ or a backslash.
# shellcheck disable=SC2016,SC1003,SC1112
`

const askPerson = `
# ask_person LINE... says what only a person can do.
ask_person() {
  printf '%s\n' '' 'Stopped: this step is for a person.' "$@" 'Then run this script again.' >&2
  return 3
}
`

// scriptStart writes all that comes before the first command.
func scriptStart(out *bytes.Buffer, title, setup string, tasks []runbook.Task) {
	// Each comment starts with a word of ours, so that none is a directive to shellcheck.
	fmt.Fprintf(out, "#!/bin/sh\n# %s\n%s", Plain(title), scriptHeader)
	if setup != "" {
		fmt.Fprintf(out, "\n%s\n", setup)
	}
	if slices.ContainsFunc(tasks, func(t runbook.Task) bool { return t.Check != "" }) {
		out.WriteString(askPerson)
	}
}

// commandList joins commands so that each runs only if the one before has succeeded.
func commandList(commands []string) string {
	return strings.Join(group.Map(commands, Plain), " &&\n  ")
}

func scriptTask(out *bytes.Buffer, task runbook.Task) {
	if task.Check != "" {
		fmt.Fprintf(out, "%s || ask_person \\\n  %s || exit\n", task.Check, instructionWords(task.ByPerson))
	}
	if len(task.Commands) > 0 {
		fmt.Fprintf(out, "%s || exit\n", commandList(task.Commands))
	}
	if len(task.Afterwards) > 0 {
		fmt.Fprintf(out, "printf '%%s\\n' 'For a person, unless it is done:' \\\n  %s\n", instructionWords(task.Afterwards))
	}
}

// instructionWords returns a shell word for each line of some instructions.
func instructionWords(instructions []runbook.Instruction) string {
	var lines []string
	for _, each := range instructions {
		lines = append(lines, "  "+each.Text)
		for _, line := range slices.Concat(each.Commands, each.Sample) {
			lines = append(lines, "      "+line)
		}
	}
	return strings.Join(group.Map(lines, shellText), " \\\n  ")
}

func shellText(text string) string { return shellescape.Quote(Plain(text)) }

func printLine(text string) string { return `printf '%s\n' ` + shellText(text) }
