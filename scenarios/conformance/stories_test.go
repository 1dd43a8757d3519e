package conformance

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/scenarios/conformance/internal/olmtest"
	"github.com/olmsim/olmsim/scenarios/story"
)

// sample has stories that end stuck in different ways, and in none of which OLM was seen to race. The last are incidents.
const sample = "1,2,9,10,37,62,82,89,93,147,189,193,1005,1016,1057"

var (
	storySeeds   = flag.String("stories", sample, "the seeds of the stories to play on a running OLM, such as 1-200 or 3,17; those from 1000 on are incidents")
	failingSeeds = flag.String("failing", "1061,1075", "the seeds of further stories, in whose scripts each call of kubectl is made to fail")
	remedies     = flag.Bool("remedies", true, "follow the advice of diagnose where a story ends stuck")
	nthRemedy    = flag.Int("remedy", 1, "which of a problem's remedies to follow")
	record       = flag.Bool("record", false, "keep each transcript that is not yet among the recordings")
)

// recordings is where the root module keeps the transcripts.
const recordings = "../story/testdata"

// TestStories plays stories on a running OLM. Where one ends stuck, it follows the advice of diagnose.
func TestStories(t *testing.T) {
	failing := parseSeeds(t, *failingSeeds)
	seeds := group.Distinct(slices.Concat(failing, parseSeeds(t, *storySeeds)))
	cluster := olmtest.Start(t)
	var all storyTally
	t.Cleanup(func() { t.Log(all.summary()) })
	t.Run("losses are noticed", func(t *testing.T) {
		t.Parallel()
		testLossesAreNoticed(t, cluster)
	})
	for _, seed := range seeds {
		s := story.Generate(seed)
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			a := &administrator{t: t, story: s, manner: []manner{asScript, asCommands}[seed/2%2], withCatalog: seed%2 == 0}
			if slices.Contains(failing, seed) {
				a.manner = asFailingScript
			}
			defer all.add(s.Name, &a.ending)
			a.player = cluster.NewPlayer(t, s.Namespaces...)
			transcript := s.Transcript(a.player)
			if seed < story.FirstIncident {
				compareWithRecordings(t, s, transcript)
			} else if t.Log(transcript); !a.stuck(s.Namespaces[0]) {
				t.Fatal("the incident has not ended stuck")
			}
			if *remedies {
				a.recoverAll()
			}
		})
	}
}

// storyTally gathers the endings, those of the stories that have failed included.
type storyTally struct {
	mu      sync.Mutex
	endings map[string]ending
}

func (all *storyTally) add(name string, v *ending) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.endings == nil {
		all.endings = map[string]ending{}
	}
	all.endings[name] = *v
}

func (all *storyTally) summary() string {
	names := slices.Sorted(maps.Keys(all.endings))
	text := fmt.Sprintf("of %d stories:", len(names))
	line := func(label string, holds func(ending) bool) {
		found := group.Filter(names, func(name string) bool { return holds(all.endings[name]) })
		text += fmt.Sprintf("\n%4d %s %s", len(found), label, found)
	}
	line("needed no remedy", func(v ending) bool { return v.recovered && len(v.codes) == 0 })
	line("are healthy after the first remedy", func(v ending) bool { return v.healthy })
	line("are so with a step by hand", func(v ending) bool { return v.healthy && v.byHand })
	line("work after more remedies, or without an operator", func(v ending) bool { return v.recovered && !v.healthy && len(v.codes) > 0 })
	line("have not recovered", func(v ending) bool { return !v.recovered })
	line("have a loss that was named", func(v ending) bool { return v.namedLosses > 0 })
	line("have a loss that was not named", func(v ending) bool { return v.unnamedLosses > 0 })
	line("have a false error", func(v ending) bool { return v.falseErrors > 0 })
	byCode := map[string]int{}
	for _, v := range all.endings {
		for _, code := range v.codes {
			byCode[code]++
		}
	}
	return fmt.Sprintf("%s\nremedies, by problem: %v", text, byCode)
}

func parseSeeds(t *testing.T, list string) []int {
	var seeds []int
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		bounds := strings.Split(item, "-")
		first, firstErr := strconv.Atoi(bounds[0])
		last, lastErr := strconv.Atoi(bounds[len(bounds)-1])
		if firstErr != nil || lastErr != nil {
			t.Fatalf("-stories: %q is neither a seed nor a range of seeds", item)
		}
		for seed := first; seed <= last; seed++ {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// compareWithRecordings checks that OLM has done what it did before. A story whose outcome depends on timing has several recordings.
func compareWithRecordings(t *testing.T, s story.Story, transcript string) {
	known := must(s.Recordings(os.DirFS(recordings)))
	if slices.Contains(known, transcript) {
		return
	}
	if !*record {
		t.Errorf("this is none of the story's %d recordings:\n%s", len(known), transcript)
		return
	}
	name := fmt.Sprintf("%s-%d.txt", s.Name, len(known)+1)
	if err := os.WriteFile(filepath.Join(recordings, name), []byte(transcript), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Log("recorded", name)
}
