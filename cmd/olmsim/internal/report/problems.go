package report

import (
	"strconv"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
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
		Remedies:  group.Map(p.Remedies, func(r wording.Remedy) remedyJSON { return remedyJSON{r.Text, r.Commands, r.Proved} }),
		Hints:     p.Hints,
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
		p.remedies(problem.Remedies, len(problem.Remedies))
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

// remedies writes the first of some remedies, and counts the rest.
func (p *Page) remedies(remedies []wording.Remedy, shown int) {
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
		p.row(plain, "  - ", plain, remedy.Text)
		for _, command := range remedy.Commands {
			p.command(command)
		}
	}
}

func (p *Page) hints(hints []string) {
	for _, hint := range hints {
		p.row(faint, "Hint: ", plain, hint+".")
	}
}
