package resolver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/wording"
)

// Choice says which remedies of a diagnosis to take. The zero value takes the first of each error.
type Choice struct {
	// Problem is a code, or an object as NAME or KIND/NAME. It takes the problems that match, warnings too.
	Problem string
	// Remedy counts from 1.
	Remedy int
}

// Repairs is the remedies to carry out, in order.
type Repairs struct {
	Steps []Repair
	// Unmended has the problems with no remedy.
	Unmended []wording.Problem
}

// Repair is a problem and one of its remedies.
type Repair struct {
	Problem wording.Problem
	Remedy  wording.Remedy
}

// Repairs chooses remedies. It leaves out an error that an earlier remedy in its namespace removes too.
func (d Diagnosis) Repairs(choice Choice) (Repairs, error) {
	problems := group.Filter(d.Problems, choice.takes)
	if choice.Problem != "" && len(problems) == 0 {
		return Repairs{}, fmt.Errorf("no problem has the code or the object %q", choice.Problem)
	}
	if choice.Remedy > 1 && len(problems) > 1 {
		return Repairs{}, fmt.Errorf("there are %d problems, each with its own remedies: pick one by its namespace, its code or its object", len(problems))
	}
	// Any other remedy may set off the upgrade that deletes a CRD.
	urgency := map[problem.Code]int{problem.CRDDeleted: 1}
	slices.SortStableFunc(problems, func(a, b wording.Problem) int { return urgency[b.Code] - urgency[a.Code] })
	var repairs Repairs
	for _, p := range problems {
		removes := func(earlier Repair) bool {
			return earlier.Problem.Namespace == p.Namespace && p.IsError() && !p.Forecast && !earlier.Remedy.Leaves(p)
		}
		switch i := max(choice.Remedy, 1) - 1; {
		case slices.ContainsFunc(repairs.Steps, removes):
		case i < len(p.Remedies):
			repairs.Steps = append(repairs.Steps, Repair{p, p.Remedies[i]})
		case i == 0:
			repairs.Unmended = append(repairs.Unmended, p)
		default:
			return Repairs{}, fmt.Errorf("the problem %s has %d %s", p.Code, len(p.Remedies), phrase.Agree(len(p.Remedies), "remedy", "remedies"))
		}
	}
	return repairs, nil
}

func (c Choice) takes(p wording.Problem) bool {
	if c.Problem == "" {
		return p.IsError()
	}
	return c.Problem == string(p.Code) || c.Problem == p.Object || strings.HasSuffix(p.Object, "/"+c.Problem)
}
