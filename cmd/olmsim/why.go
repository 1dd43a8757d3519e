package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
)

func whyCommand(c *console) *cobra.Command {
	var flags requestFlags
	cmd := &cobra.Command{
		Use:     "why [CATALOG:]BUNDLE [NAME=]CATALOG...",
		Short:   "Say why resolve chooses a bundle, or why it does not",
		Example: `  olmsim why app.v2.0.0 catalog --subscribe app --installed app.v1.0.0 --kube 1.30`,
	}
	flags.register(cmd)
	format := addOneOf(cmd, "output", "o", "the format", "text", "json")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("give a BUNDLE, and then the arguments of resolve")
		}
		q, err := flags.question(c, args[1:])
		if err != nil {
			return err
		}
		catalogName, bundle := cluster.CutCatalog(args[0])
		answers, err := answersFor(c.ctx, q.resolver, q.requests, catalogName, bundle)
		if err != nil {
			return err
		}
		if format.value == "json" {
			report.WhyJSON(&c.result, bundle, answers)
		} else {
			report.WhyText(c.page(), answers)
		}
		if slices.ContainsFunc(answers, func(a resolver.Answer) bool { return !a.Satisfiable }) {
			return errBadAnswer
		}
		return nil
	}
	return cmd
}

// answersFor answers for the namespaces that have to do with the bundle's package, or else for the first.
func answersFor(ctx context.Context, r *resolver.Resolver, requests []resolver.Request, catalogName, bundle string) ([]resolver.Answer, error) {
	var all, involved []resolver.Answer
	var unknown error // A bundle that no catalog has is known only where it is installed.
	for _, req := range requests {
		answer, err := r.WhyContext(ctx, req, catalogName, bundle)
		if unknown = cmp.Or(unknown, err); err != nil {
			continue
		}
		if all = append(all, answer); answer.Involved {
			involved = append(involved, answer)
		}
	}
	switch {
	case len(involved) > 0:
		return involved, nil
	case len(all) > 0:
		return all[:1], nil
	}
	return nil, unknown
}
