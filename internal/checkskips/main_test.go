package main

import (
	"strings"
	"testing"
)

func TestOnlyExcusedSkipsPass(t *testing.T) {
	const (
		passes = `{"Action":"pass","Package":"p","Test":"TestA"}`
		skips  = `{"Action":"output","Package":"p","Test":"TestB","Output":"needs dot\n"}{"Action":"skip","Package":"p","Test":"TestB"}`
		fails  = `{"Action":"output","Package":"p","Test":"TestC","Output":"got 2\n"}{"Action":"fail","Package":"p","Test":"TestC"}`
		hangs  = `{"Action":"output","Package":"p","Test":"TestD","Output":"timed out\n"}{"Action":"fail","Package":"p"}`
		empty  = `{"Action":"skip","Package":"q"}`
	)
	for _, c := range []struct {
		events, allowed string
		passed          bool
		shown           string
	}{
		{passes + empty, "", true, "1 tests passed"},
		{empty, "", false, "0 tests passed"},
		{passes + skips, "", false, "TestB may not skip"},
		{passes + skips, "git", false, "needs dot"},
		{passes + skips, "git dot", true, "needs dot"},
		{passes + fails, "", false, "got 2"},
		{passes + hangs, "", false, "timed out"},
	} {
		var out strings.Builder
		passed, err := summarize(strings.NewReader(c.events), &out, strings.Fields(c.allowed))
		if err != nil || passed != c.passed || !strings.Contains(out.String(), c.shown) {
			t.Errorf("%+v: got %t, %v and %q", c, passed, err, &out)
		}
	}
}
