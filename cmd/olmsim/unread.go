package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Unread keeps parts of the input that were not judged, for the answer to name.
func (c *console) Unread(parts ...unread.Part) { c.unread = append(c.unread, parts...) }

// withoutVerdict are the commands whose exit code 0 says only that they have printed.
var withoutVerdict = []string{"graph", "matrix", "profile"}

// accountForUnread makes what a command has not read a part of its answer and of its exit code.
func (c *console) accountForUnread(cmd *cobra.Command) {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if anyGiven(cmd, "rules") { // That has no input.
			return err
		}
		parts := unread.List(group.Distinct(c.unread))
		format := cmd.Flags().Lookup("output").Value.String()
		if !slices.Contains(withoutVerdict, cmd.Name()) {
			strict, _ := cmd.Flags().GetBool("strict") // Some commands have no such flag.
			err = verdictDespite(parts, err, strict, format == "script")
		}
		answered := err == nil || errors.Is(err, errBadAnswer) || errors.Is(err, errPartAnswer)
		if answered && c.paged {
			report.UnreadText(c.page(), parts)
			return err
		}
		if answered && format == "json" && cmd.Name() != "profile" { // A profile has its own fields for them.
			report.AddUnreadJSON(&c.result, parts)
		}
		if answered && format == "markdown" {
			report.UnreadMarkdown(&c.result, parts)
		}
		for _, line := range report.UnreadLines(parts) {
			c.tell("not read", "%s", line)
		}
		return err
	}
}

// verdictDespite returns how a command ends that would have ended with err, had it read everything.
// A fault that was found stands, but a script might act on what it has not seen.
func verdictDespite(parts unread.List, err error, strict, isScript bool) error {
	if err == nil && strict && parts.Has(unread.Refused) {
		err = errBadAnswer
	}
	decisive := parts.With(unread.Decisive)
	if len(decisive) == 0 || err != nil && (!isScript || !errors.Is(err, errBadAnswer)) {
		return err
	}
	files := group.Filter(group.Distinct(group.Map(decisive, func(p unread.Part) string { return p.File })), func(file string) bool { return file != "" })
	return fmt.Errorf("no answer, since what was not read%s could change it: mend that or leave it out; a saved profile lists it under unread",
		phrase.If(len(files) > 0, " of "+phrase.And(phrase.Few(files, 3))))
}
