package check

import (
	"strings"
	"testing"
)

const (
	oneMinor = "maxMinorJump: 1"
	nightly  = "disposableChannels: ['n*']"
)

var policyExamples = []example{
	{rule: "policy-jump", spec: "a/s: 1.0.0 1.5.0"},
	{rule: "policy-jump", policy: oneMinor, spec: "a/s: 1.0.0 1.1.0 1.1.9 2.0.0 2.1.0"},
	{rule: "policy-jump", policy: oneMinor, spec: "a/s: 2024.12.0 2025.1.0"},
	{rule: "policy-jump", policy: oneMinor, spec: "a/s: 1.1.0 1.3.0", want: "error a.v1.3.0 takes over from a 1.1.0 by its replaces"},
	{rule: "policy-jump", policy: oneMinor, spec: "a/s: 1.1.0 2.1.0", want: "error a.v2.1.0 1 minor at most"},
	{rule: "policy-jump", policy: oneMinor, spec: "a/s: 1.1.0 3.0.0", want: "error a.v3.0.0 from a 1.1.0"},
	{rule: "policy-jump", policy: oneMinor, spec: "a/s: 1.0.0 1.1.0 2.0.0\na/s 2.0.0: range <2.0.0", want: "error a.v2.0.0 from a 1.0.0 by its skipRange"},
	{rule: "policy-jump", policy: oneMinor, spec: "a/s: 1.3.0\na/s 1.3.0: replaces 1.1.0", want: "error a.v1.3.0 1.1.0"},
	{rule: "policy-jump", policy: oneMinor, previous: "a/s: 1.1.0", spec: "a/s: 1.3.0\na/s 1.3.0: range <1.3.0", want: "error a.v1.3.0 from a 1.1.0"},
	{rule: "policy-jump", policy: "maxMinorJump: 0", spec: "a/s: 1.0.0 1.0.1 1.1.0", want: "error a.v1.1.0 from a 1.0.1"},
	{rule: "policy-jump", policy: oneMinor + ", " + nightly, spec: "a/nightly: 1.1.0 1.3.0"},

	{rule: "policy-registry", policy: "registries: [example.org, example.com]", spec: two},
	{rule: "policy-registry", policy: "registries: [example.co]", spec: two, want: "error a.v2.0.0 only images under example.co."},

	{rule: "stranded", policy: nightly, spec: "a/nightly: 1.0.0 2.0.0 3.0.0\na/nightly 3.0.0: skips 2.0.0"},
	{rule: "channel-dead-end", policy: nightly, spec: "a/s: 1.0.0\na/nightly: 2.0.0"},
	{rule: "channel-heads", policy: nightly, spec: "a/nightly: 1.0.0 +2.0.0", want: "error - 2 heads"},
	{rule: "upgrade-path-lost published-bundle-removed", policy: nightly, base: "a/s: 1.0.0\na/nightly: 2.0.0", spec: "a/s: 1.0.0\na/nightly: 3.0.0"},
	{rule: "upgrade-path-lost", policy: nightly, base: "a/s: 1.0.0\na/nightly: 1.0.0", spec: "a/s: 2.0.0\na/nightly: 2.0.0", want: "error a.v1.0.0 of channel s."},
}

func TestBadPolicies(t *testing.T) {
	for policy, want := range map[string]string{
		"maxMinorJump: -1":                  "is negative",
		"registries: ['https://a.example']": "is not the start of an image",
		"disposableChannels: ['[']":         "is not a channel's name",
		"maxMinorJumps: 1":                  "maxMinorJumps",
	} {
		_, err := ParseConfig("config", []byte("apiVersion: olmsim/v1\nkind: CheckConfig\npolicy: {"+policy+"}"))
		if err == nil || !strings.Contains(err.Error(), "config:3") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", policy, err)
		}
	}
}
