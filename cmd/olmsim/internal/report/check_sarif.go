package report

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

// These types are the part of SARIF 2.1.0 that GitHub's code scanning requires. Its levels have the names of our severities.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool        sarifTool         `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifTool struct {
		Driver sarifDriver `json:"driver"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string             `json:"id"`
		Name             string             `json:"name"`
		ShortDescription sarifText          `json:"shortDescription"`
		FullDescription  sarifText          `json:"fullDescription"`
		Help             sarifText          `json:"help"`
		Configuration    sarifConfiguration `json:"defaultConfiguration"`
	}
	sarifConfiguration struct {
		Level finding.Severity `json:"level"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Level   finding.Severity `json:"level"`
		Message sarifText        `json:"message"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        finding.Severity  `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Fingerprints sarifFingerprints `json:"partialFingerprints"`
		Fixes        []sarifFix        `json:"fixes,omitempty"`
	}
	// GitHub's upload adds its own primaryLocationLineHash, and warns of any that it did not compute.
	sarifFingerprints struct {
		Finding string `json:"olmsimFinding/v1"`
	}
	sarifLocation struct {
		Physical sarifPhysicalLocation `json:"physicalLocation"`
	}
	sarifPhysicalLocation struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// sarifEscaper keeps brackets from making an embedded link, and braces from making a placeholder.
var sarifEscaper = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifMessage(text string) sarifText { return sarifText{sarifEscaper.Replace(Plain(text))} }

// SARIF writes the findings as a SARIF 2.1.0 log.
func (c Check) SARIF(out *bytes.Buffer) {
	notifications := group.Map(c.Unchecked, func(u check.Unchecked) sarifNotification {
		return sarifNotification{finding.Note, sarifMessage("Not checked: " + uncheckedText(u))}
	})
	run := sarifRun{
		Tool:        sarifTool{sarifDriver{Name: "olmsim", Version: c.Version, Rules: group.Map(c.Rules, sarifRuleOf)}},
		Invocations: []sarifInvocation{{Successful: true, Notifications: notifications}},
	}
	seen := map[string]int{}
	for _, f := range c.listed() {
		subject := fingerprint(f)
		seen[subject]++
		run.Results = append(run.Results, sarifResult{
			RuleID:       f.Rule,
			RuleIndex:    slices.IndexFunc(c.Rules, func(rule *check.Rule) bool { return rule.ID == f.Rule }),
			Level:        f.Severity,
			Message:      sarifMessage(f.Message),
			Locations:    []sarifLocation{c.sarifLocationOf(f.Position)},
			Fingerprints: sarifFingerprints{fmt.Sprintf("%s:%d", subject, seen[subject])},
			Fixes:        c.sarifFixes(f),
		})
	}
	writeJSON(out, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func sarifRuleOf(rule *check.Rule) sarifRule {
	firstSentence, _, _ := strings.Cut(rule.Doc, ". ")
	help := rule.Doc + " To accept a finding, list it under suppress in .olmsim.yaml, with a reason."
	return sarifRule{
		ID:               rule.ID,
		Name:             rule.ID,
		ShortDescription: sarifMessage(strings.TrimSuffix(firstSentence, ".") + "."),
		FullDescription:  sarifMessage(rule.Doc),
		Help:             sarifMessage(help),
		Configuration:    sarifConfiguration{rule.Severity},
	}
}

// fingerprint stays the same when lines move, and when a newer release has the fault too.
func fingerprint(f finding.Finding) string {
	oldest := f.Bundles[:min(len(f.Bundles), 1)]
	sum := sha256.Sum256(fmt.Appendln(nil, f.Rule, f.Severity, f.Package, oldest))
	return fmt.Sprintf("%x", sum[:8])
}

// sarifLocationOf gives the whole line, as the region that ends where the next line starts.
func (c Check) sarifLocationOf(at catalog.Position) sarifLocation {
	path := c.RepositoryPath(at.File)
	uri := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		uri.Scheme = "file"
	}
	line := max(at.Line, 1)
	return sarifLocation{sarifPhysicalLocation{sarifArtifact{uri.String()}, sarifRegion{line, 1, line + 1, 1}}}
}
