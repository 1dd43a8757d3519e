package report

import (
	"strconv"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/wording"
)

type problemJSON struct {
	Code      problem.Code     `json:"code"`
	Severity  finding.Severity `json:"severity"`
	Namespace string           `json:"namespace"`
	Object    string           `json:"object"`
	Message   string           `json:"message"`
	Evidence  []string         `json:"evidence"`
	Blocks    bool             `json:"blocks"`
	Forecast  bool             `json:"forecast"`
	Remedies  []remedyJSON     `json:"remedies"`
	Hints     []string         `json:"hints"`
}

type remedyJSON struct {
	Text     string   `json:"text"`
	Commands []string `json:"commands"`
	Loses    []string `json:"loses"`
	Proved   bool     `json:"proved"`
}

func problemsJSON(problems []wording.Problem) []problemJSON {
	return group.Map(problems, jsonOfProblem)
}

func jsonOfProblem(p wording.Problem) problemJSON {
	return problemJSON{
		Code:      p.Code,
		Severity:  p.Severity,
		Namespace: p.Namespace,
		Object:    p.Object,
		Message:   strings.Join(p.Lines, " "),
		Evidence:  p.Evidence,
		Blocks:    p.Blocks,
		Forecast:  p.Forecast,
		Remedies: group.Map(p.Remedies, func(r wording.Remedy) remedyJSON {
			return remedyJSON{r.Text, r.Procedure.Commands(), r.Loses, r.Proved}
		}),
		Hints: p.Hints,
	}
}

// problem writes what is wrong, the evidence, and what to do.
func (p *Page) problem(problem wording.Problem) {
	p.gap()
	p.row(severityStyles[problem.Severity], problem.Severity.String()+": ", bold, problem.Lines[0]+" ["+string(problem.Code)+"]")
	p.sentences(problem.Lines[1:])
	p.evidence(problem.Evidence)
	if len(problem.Remedies)+len(problem.Hints) > 0 {
		p.gap()
		p.remedies(problem.Remedies, len(problem.Remedies), false)
		p.hints(problem.Hints)
	}
}

func (p *Page) evidence(reports []string) {
	const longest = 400
	for _, text := range reports {
		if runes := []rune(text); len(runes) > longest {
			text = string(runes[:longest]) + "… (-o json has the rest)"
		}
		p.hang(plain, "  ", 4, faint, "OLM says, of "+text)
	}
}

// remedies writes the first of some remedies, and counts the rest. If brief, it leaves to diagnose the commands that delete a CSV.
func (p *Page) remedies(remedies []wording.Remedy, shown int, brief bool) {
	if shown == 0 {
		return
	}
	proved := group.Filter(remedies[:shown], func(r wording.Remedy) bool { return r.Proved })
	heading := []string{"This works", "Either of these works", "Any one of these works"}[min(shown, 3)-1]
	if len(proved) < shown {
		heading = []string{"Try this", "Try one of these, the least harmful first"}[min(shown, 2)-1]
	}
	if rest := len(remedies) - shown; rest > 0 {
		heading += " (-o json lists " + strconv.Itoa(rest) + " more)"
	}
	p.text(bold, heading+":")
	for _, remedy := range remedies[:shown] {
		if brief && remedy.DeletesCSV {
			p.row(plain, "  - ", plain, remedy.TextWithLosses()+phrase.If(len(remedy.Procedure.Links()) > 0, ". olmsim diagnose has the commands")+".")
		} else {
			p.remedy("  - ", remedy)
		}
	}
}

// remedy writes what to do, what that loses, and the commands. Those are chained, so that a pasted block stops at a failure.
func (p *Page) remedy(lead string, remedy wording.Remedy) {
	p.row(plain, lead, plain, remedy.Text)
	for _, loss := range remedy.Loses {
		p.hang(yellow, "    ! ", 6, plain, loss)
	}
	links := remedy.Procedure.Links()
	for i, link := range links {
		p.command(link + phrase.If(i < len(links)-1, " &&"))
	}
}

func (p *Page) hints(hints []string) {
	for _, hint := range hints {
		p.row(faint, "Hint: ", plain, hint+".")
	}
}
