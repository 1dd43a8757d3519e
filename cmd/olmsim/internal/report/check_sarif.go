package report

import (
	"bytes"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
)

// The part of SARIF 2.1.0 that a report needs. Its levels have the names of our severities.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifRule struct {
		ID            string    `json:"id"`
		Description   sarifText `json:"shortDescription"`
		Configuration struct {
			Level check.Severity `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Level   check.Severity `json:"level"`
		Message sarifText      `json:"message"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     check.Severity  `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// sarifEscaper keeps brackets from making an embedded link, and braces from making a placeholder.
var sarifEscaper = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifMessage(text string) sarifText { return sarifText{sarifEscaper.Replace(Plain(text))} }

// CheckSARIF writes the findings as a SARIF 2.1.0 log.
func CheckSARIF(out *bytes.Buffer, r *check.Report) {
	var run sarifRun
	run.Tool.Driver.Name = "olmsim"
	for _, rule := range r.Rules {
		described := sarifRule{ID: rule.ID, Description: sarifMessage(rule.Doc)}
		described.Configuration.Level = rule.Severity
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, described)
	}
	run.Invocations = []sarifInvocation{{true, group.Map(r.Unchecked, func(u check.Unchecked) sarifNotification {
		return sarifNotification{check.Note, sarifMessage("Not checked: " + uncheckedText(u))}
	})}}
	for _, f := range r.Findings {
		uri := url.URL{Path: filepath.ToSlash(f.Position.File)}
		if filepath.IsAbs(f.Position.File) {
			uri.Scheme = "file"
		}
		var at sarifLocation
		at.Physical.Artifact.URI, at.Physical.Region.StartLine = uri.String(), max(f.Position.Line, 1)
		index := slices.IndexFunc(r.Rules, func(rule *check.Rule) bool { return rule.ID == f.Rule })
		run.Results = append(run.Results, sarifResult{f.Rule, index, f.Severity, sarifMessage(f.Message), []sarifLocation{at}})
	}
	writeJSON(out, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}
