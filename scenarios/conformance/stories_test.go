package conformance

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/olmsim/olmsim/scenarios/conformance/internal/olmtest"
	"github.com/olmsim/olmsim/scenarios/story"
)

// dozen has stories that end stuck in different ways, and in none of which OLM was seen to race.
const dozen = "1,2,9,10,37,62,82,89,93,147,189,193"

var (
	storySeeds = flag.String("stories", dozen, "the seeds of the stories to play on a running OLM, such as 1-200 or 3,17")
	remedies   = flag.Bool("remedies", true, "follow the advice of diagnose where a story ends stuck")
	record     = flag.Bool("record", false, "keep each transcript that is not yet among the recordings")
)

// recordings is where the root module keeps the transcripts.
const recordings = "../story/testdata"

// TestStories plays stories on a running OLM. Where one ends stuck, it follows the advice of diagnose.
func TestStories(t *testing.T) {
	seeds := parseSeeds(t, *storySeeds)
	cluster := olmtest.Start(t)
	counts := remedyCounts{byRemedies: map[int]int{}, byCode: map[string]int{}}
	t.Cleanup(func() {
		t.Logf("stories that end well, by their number of remedies: %v", counts.byRemedies)
		t.Logf("remedies, by problem: %v", counts.byCode)
	})
	for _, seed := range seeds {
		s := story.Generate(seed)
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			player := cluster.NewPlayer(t, s.Namespaces...)
			compareWithRecordings(t, s, s.Transcript(player))
			if !*remedies {
				return
			}
			codes := administrator{t: t, player: player, story: s, withCatalog: seed%2 == 0}.recoverAll()
			if !t.Failed() {
				counts.add(codes)
			}
		})
	}
}

// remedyCounts counts the remedies that have worked.
type remedyCounts struct {
	mu         sync.Mutex
	byRemedies map[int]int
	byCode     map[string]int
}

func (c *remedyCounts) add(codes []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byRemedies[len(codes)]++
	for _, code := range codes {
		c.byCode[code]++
	}
}

func parseSeeds(t *testing.T, list string) []int {
	var seeds []int
	for item := range strings.SplitSeq(list, ",") {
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
