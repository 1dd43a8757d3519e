package dockerfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/source/dockerfile"
)

func TestWhatIsServed(t *testing.T) {
	const label = "LABEL operators.operatorframework.io.index.configs.v1="
	for text, want := range map[string]string{
		"FROM a; add ./catalog/ /configs; COPY LICENSE /licenses/":                               "[{catalog false}]",
		"FROM a; COPY lamp /configs/lamp; COPY [\"x.yaml\", \"y.json\", \"/configs/\"]":          "[{lamp true} {x.yaml true} {y.json true}]",
		"FROM a AS b; WORKDIR /w; COPY . .; FROM c; COPY --from=b /w/fbc /configs":               "[{fbc false}]",
		"FROM a AS b; COPY fbc /configs; FROM b":                                                 "[{fbc false}]",
		"FROM a; COPY old /configs; FROM c; COPY new /configs":                                   "[{new false}]",
		"FROM a; ENV D=/srv; COPY other /configs; COPY fbc $D; " + label + "\"${D}\"":            "[{fbc false}]",
		"FROM a; COPY fbc /srv; ENTRYPOINT [\"/bin/opm\", \"serve\", \"/srv\"]":                  "[{fbc false}]",
		"FROM a; ARG V=4.18; COPY v${V}/catalog /configs":                                        "[{v…/catalog false}]",
		"FROM a AS b; COPY t.yaml .; FROM c; COPY --from=0 /out /configs; " + label + "/configs": "[] generated",
		"FROM a; COPY fbc /configs; RUN opm render x >> /configs/c.json":                         "[{fbc false}] generated",
		"FROM a; COPY . /app; CMD [\"serve\", \"/app\"]":                                         "[]",
	} {
		b, err := dockerfile.Read(strings.NewReader(strings.ReplaceAll(text, "; ", "\n")))
		got := fmt.Sprint(b.Served)
		if b.Generated {
			got += " generated"
		}
		if err != nil || got != want {
			t.Errorf("%s: %s, %v", text, got, err)
		}
	}
}
