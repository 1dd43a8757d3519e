package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/inputs"
)

func whyCommand(c *console) *cobra.Command {
	var a inputs.RequestArgs
	cmd := &cobra.Command{
		Use:     "why [CATALOG:]BUNDLE [NAME=]CATALOG...",
		Short:   "Say why resolve chooses a bundle, or why it does not",
		Example: `  olmsim why app.v2.0.0 catalog --subscribe app --installed app.v1.0.0 --kube 1.30`,
	}
	r := c.requestReader(cmd, &a)
	format := addOneOf(cmd, "output", "o", "the format", "text", "json")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("give a BUNDLE, and then the arguments of resolve")
		}
		in, err := r.Request(args[1:], a)
		if err != nil {
			return err
		}
		c.startClock()
		why, err := resolver.Why(c.ctx, in, args[0])
		if err != nil {
			return err
		}
		c.notes(why.Notes)
		if format.value == "json" {
			report.WhyJSON(&c.result, why.Bundle, why.Namespaces)
		} else {
			report.WhyText(c.page(), why.Namespaces)
		}
		if slices.ContainsFunc(why.Namespaces, func(a *resolver.Answer) bool { return !a.Satisfiable }) {
			return errBadAnswer
		}
		return nil
	}
	return cmd
}
