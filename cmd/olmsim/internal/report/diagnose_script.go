package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/runbook"
	"github.com/olmsim/olmsim/resolver/wording"
)

// RepairScript writes the chosen remedies of a diagnosis as a script for a POSIX shell.
func RepairScript(out *bytes.Buffer, d resolver.Diagnosis, chosen resolver.Repairs) {
	repairs := runbook.WriteRepairs(group.Map(chosen.Steps, func(r resolver.Repair) runbook.Procedure { return r.Remedy.Procedure }))
	tasks := slices.Concat(group.Map(repairs.Chapters, func(c runbook.Chapter) []runbook.Task { return c.Tasks })...)
	scriptStart(out, "Repairs for "+phrase.Count(len(chosen.Steps), "problem")+".", repairs.Setup, tasks)
	if items := undiagnosed(d); len(items) > 0 {
		fmt.Fprintf(out, "\n%s >&2\n", printLine("Not checked: "+strings.Join(items, "; ")+"."))
	}
	fmt.Fprintf(out, "\n%s || exit\n", commandList(repairs.Start))

	for i, step := range chosen.Steps {
		fmt.Fprintf(out, "\n%s\n", printLine(fmt.Sprintf("Problem %d of %d: %s", i+1, len(chosen.Steps), headlineWithin(step.Problem))))
		fmt.Fprintln(out, printLine("Remedy: "+step.Remedy.Text+"."))
		for _, loss := range step.Remedy.Loses {
			fmt.Fprintln(out, printLine("  ! "+loss))
		}
		scriptChapter(out, repairs.Chapters[i])
	}

	out.WriteString("\n")
	for _, p := range chosen.Unmended {
		fmt.Fprintf(out, "%s >&2\n", printLine("Stopped: no remedy is known. "+headlineWithin(p)))
	}
	switch {
	case len(chosen.Unmended) > 0:
		fmt.Fprintln(out, "false")
	case len(chosen.Steps) == 0:
		fmt.Fprintln(out, printLine("The diagnosis has found no error, so nothing was changed."))
	default:
		fmt.Fprintln(out, printLine("Done."))
	}
}

func headlineWithin(p wording.Problem) string {
	return phrase.If(p.Namespace != "", "In "+p.Namespace+": ") + p.Lines[0]
}

func scriptChapter(out *bytes.Buffer, chapter runbook.Chapter) {
	var tasks bytes.Buffer
	for _, task := range chapter.Tasks {
		scriptTask(&tasks, task)
	}
	if chapter.Recovery == "" || tasks.Len() == 0 {
		out.Write(tasks.Bytes())
	} else {
		fmt.Fprintf(out, "recovered=$(%s) || exit\n", chapter.Recovery)
		out.WriteString("if [ -n \"$recovered\" ]; then\n  echo \"$recovered\"\nelse\n")
		for line := range bytes.Lines(tasks.Bytes()) {
			fmt.Fprintf(out, "  %s", line)
		}
		out.WriteString("fi\n")
	}
	fmt.Fprintf(out, "%s || exit\n", chapter.End)
}
