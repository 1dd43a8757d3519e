package format

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/check"
)

// expectable has the actions after which each expectation means something.
var expectable = map[string][]Action{
	"satisfiable": {Resolve, Settle, Plan}, "reason": {Resolve, Settle, Plan}, "from": {Resolve, Settle, Plan}, "path": {Resolve, Settle, Plan},
	"never": {Resolve, Settle, Plan}, "bundles": {"", Resolve, Settle, Plan}, "head": {"", Resolve, Settle, Plan}, "unfit": {"", Resolve, Settle, Plan},
	"steps": {Plan}, "findings": {Check},
}

func (s *Scenario) checkStep(step *Step, v document.Value) error {
	step.Line = v.Line
	for _, field := range v.Fields() {
		if text := string(field.JSON()); field.IsNull() || text == `""` || text == "{}" {
			return field.Errorf("%s is empty", field.Key)
		}
	}
	_, channel, _ := strings.Cut(step.ChangeChannel, "/")
	switch {
	case len(v.Fields()) == 0:
		return v.Errorf("a step is empty")
	case !slices.Contains([]Action{"", Resolve, Settle, Plan, Check}, step.Do):
		return v.Field("do").Errorf("do is %q, expected resolve, settle, plan or check", step.Do)
	case step.To != "" && step.Do != Plan:
		return v.Field("to").Errorf("to needs do: plan")
	case step.Rules != nil && step.Do != Check:
		return v.Field("rules").Errorf("rules needs do: check")
	case step.Stock && (step.Do == "" || step.Do == Check):
		return v.Field("stock").Errorf("stock needs do: resolve, settle or plan")
	case step.ChangeChannel != "" && channel == "":
		return v.Field("changeChannel").Errorf("write changeChannel as PKG/CHANNEL")
	}
	_, err := check.Select(step.Rules, nil, nil)
	errs := []error{at(v.Field("rules"), err), step.Publish.check(v.Field("publish")), step.checkExpect(v.Field("expect"))}
	if step.Subscribe != "" {
		errs = append(errs, s.checkSubscription(step.Subscribe, v.Field("subscribe")))
	}
	if c := step.SwapCatalog; c != nil {
		if c.Name == "" && len(s.Catalogs) == 1 {
			c.Name = s.Catalogs[0].Name
		}
		if !slices.ContainsFunc(s.Catalogs, func(old Catalog) bool { return old.Name == c.Name }) {
			return v.Field("swapCatalog").Errorf("swapCatalog needs the name of one of the scenario's catalogs, not %q", c.Name)
		}
		errs = append(errs, c.check(v.Field("swapCatalog")))
	}
	return cmp.Or(errs...)
}

func (step *Step) checkExpect(v document.Value) error {
	e := step.Expect
	if e == nil {
		return nil
	}
	e.Lines = map[string]int{}
	for _, field := range v.Fields() {
		e.Lines[field.Key] = field.Line
		actions := expectable[field.Key]
		if !slices.Contains(actions, step.Do) {
			return field.Errorf("%s needs a step with do: %s", field.Key, actions[len(actions)-1])
		}
		// Such an expectation could never fail.
		if text := string(field.JSON()); field.IsNull() || text == `""` || text == "{}" || text == "[]" && (field.Key == "head" || field.Key == "never") {
			return field.Errorf("%s is empty, and so expects nothing", field.Key)
		}
	}
	if e.Reason != "" && e.Satisfiable != nil && *e.Satisfiable {
		return v.Field("reason").Errorf("a reason is only for what is not satisfiable")
	}
	if slices.Contains(slices.Collect(maps.Values(e.From)), "") {
		return v.Field("from").Errorf("from needs a catalog for each bundle")
	}
	return nil
}
