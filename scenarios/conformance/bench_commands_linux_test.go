package conformance

import (
	"strings"
	"testing"
)

// commands has every command that takes input, with each of its formats.
var commands = []struct {
	shape   shape
	command string
	formats string
}{
	{manyPackages, "graph catalog --kube 1.29", "text json dot mermaid svg html"},
	{manyPackages, "matrix catalog --kube 1.28..1.31", "text json csv markdown html"},
	{manyPackages, "check catalog --kube 1.29", "text json sarif junit markdown github"},
	{manyPackages, "resolve catalog --profile profile.yaml", "text json scenario"},
	{manyPackages, "why p0.v1.39.0 catalog --profile profile.yaml", "text json"},
	{manyPackages, "v1-readiness catalog --profile profile.yaml", "text json"},
	{manyPackages, "plan catalog --profile profile.yaml --to 4.18", "text"},
	{longChain, "graph catalog --olm v1", "text"},
	{longChain, "test scenario.yaml", "text json junit"},
	{longChain, "publish next catalog --image example.com/app:2.0.0", "text json"},
	{wideRanges, "graph catalog --base base", "text"},
	{wideRanges, "check catalog --base base", "text"},
	{wideRanges, "plan catalog --subscribe app --installed app.v1.0.0 --openshift 4.14 --to 4.18", "text"},
	{pinnedRanges, "graph catalog --package app --kube 1.29", "text"},
	{deadEnds, "check catalog", "text"},
	{deadEnds, "check catalog --diff --rule channel-dead-end", ""},
	{manyNamespaces, "plan catalog --profile profile.yaml", "text json markdown script"},
	{manyNamespaces, "diagnose --profile profile.yaml --with catalog", "text json script"},
	{manyNamespaces, "resolve catalog --profile profile.yaml", "text"},
	{headsOnly, "check imageset.yaml --with catalog --profile profile.yaml --diff", ""},
	{headsOnly, "plan catalog --profile profile.yaml --catalog-image catalog=example.com/index:v4.16", "images imageset scenario"},
	{dumpedObjects, "profile dump.yaml", "yaml json"},
	{dumpedObjects, "diagnose dump.yaml", "text"},
}

// BenchmarkCommands runs each command with no cache, on its shape at the usual size and at ten times that.
// With the first format of one that reads the catalog, the peer loads the larger one.
func BenchmarkCommands(b *testing.B) {
	p := build(b)
	for _, c := range commands {
		words := strings.Fields(c.command)
		for i, format := range strings.Split(c.formats, " ") {
			b.Run(strings.Join([]string{c.shape.name, words[0], format}, "-"), func(b *testing.B) {
				line := "olmsim " + c.command
				if format != "" {
					line += " -o " + format
				}
				if words[0] != "profile" { // That has no cache.
					line += " --no-cache"
				}
				large := c.shape.dir(b, 10)
				runs := []run{{c.shape.dir(b, 1), strings.Fields(line)}, {large, strings.Fields(line)}}
				if i == 0 && c.shape.name != dumpedObjects.name {
					runs = append(runs, run{large, []string{"peer", "catalog"}})
				}
				costs := p.measureRuns(b, runs)
				for i, cost := range costs {
					cost.report(b, []string{"usual", "ten", "peer"}[i])
				}
				b.ReportMetric(costs[1].cpu/costs[0].cpu, "x-cpu")
				b.ReportMetric(costs[1].memory/costs[0].memory, "x-memory")
			})
		}
	}
}
