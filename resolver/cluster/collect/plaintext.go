package collect

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
)

var (
	groupVersion = regexp.MustCompile(`^([a-z0-9.-]+/[a-z0-9]+|v1)$`)
	// usualGroupVersion is strict enough to tell kubectl api-versions from other text.
	usualGroupVersion = regexp.MustCompile(`^([a-z0-9.-]+/v\d[a-z0-9]*|v1)$`)
	versionLabel      = regexp.MustCompile(`^(Client|Kustomize|Server|Kubernetes) Version: `)
	gitVersion        = regexp.MustCompile(`GitVersion:"([^"]*)"`)
	tableHeader       = regexp.MustCompile(`^NAME(SPACE)?(\s+[A-Z][A-Z()-]*)+$`)
	yamlStart         = regexp.MustCompile(`^(---|apiVersion:|kind:|clientVersion:|[{\[])`)
)

// A textFormat reads one of kubectl's outputs that are neither YAML nor JSON.
type textFormat func(d *dump, lines []textLine) error

type textLine struct {
	number int
	text   string
}

// textFormatOf returns the format that starts with a line, or nil.
func textFormatOf(raw []byte) textFormat {
	switch line := plain(raw); {
	case versionLabel.MatchString(line):
		return (*dump).readVersionText
	case usualGroupVersion.MatchString(line):
		return (*dump).readAPIVersions
	case tableHeader.MatchString(line):
		return (*dump).readTable
	}
	return nil
}

// plain trims a line, and undoes the no-break spaces of text that was copied from a web page.
func plain(line []byte) string {
	return strings.TrimSpace(strings.ReplaceAll(string(line), "\u00a0", " "))
}

// readText gathers lines up to the output of another command, and reads them in a format.
func (d *dump) readText(format textFormat) error {
	var gathered []textLine
	size := 0
	for ; !d.lines.done; d.lines.advance() {
		text := plain(d.lines.text)
		if text == "" || d.isChatter() {
			continue
		}
		if len(gathered) > 0 && startsOtherOutput(gathered[0].text, text) {
			break
		}
		gathered = append(gathered, textLine{d.lines.number, text})
		if size += len(text); size > maxObjectSize {
			return d.tooLarge(gathered[0].number)
		}
	}
	return d.tolerate(format(d, gathered))
}

func startsOtherOutput(first, line string) bool {
	startsOther := func(format *regexp.Regexp) bool { return format.MatchString(line) && !format.MatchString(first) }
	return yamlStart.MatchString(line) || tableHeader.MatchString(line) || startsOther(versionLabel) || startsOther(usualGroupVersion)
}

// readVersionText reads kubectl version, or oc version, whose server is OpenShift.
func (d *dump) readVersionText(lines []textLine) error {
	hasServer := false
	for _, line := range lines {
		label, value, _ := strings.Cut(line.text, ": ")
		if m := gitVersion.FindStringSubmatch(value); m != nil {
			value = m[1]
		}
		var err error
		switch {
		case label == "Server Version" && !strings.HasPrefix(strings.TrimPrefix(value, "v"), "1."):
			err = d.snapshot.setVersions("", value, d.file)
		case label == "Server Version" || label == "Kubernetes Version":
			err = d.snapshot.setVersions(value, "", d.file)
		default:
			continue
		}
		if err != nil {
			return d.errorAt(line.number, "%v", err)
		}
		hasServer = true
	}
	if !hasServer {
		return fmt.Errorf("%s: %w", d.file, errNoServerVersion)
	}
	d.recognised = true
	return nil
}

var errNoServerVersion = errors.New("no server version: kubectl did not reach the cluster")

func (d *dump) readAPIVersions(lines []textLine) error {
	var groupVersions []string
	for _, line := range lines {
		if !groupVersion.MatchString(line.text) {
			d.lines.looksRelevant = d.lines.looksRelevant || len(groupVersions) > 1
			return unreadable{d.errorAt(line.number, "%.60q is not a line of kubectl api-versions", line.text)}
		}
		groupVersions = append(groupVersions, line.text)
	}
	d.snapshot.groupVersions = append(d.snapshot.groupVersions, groupVersions...)
	d.recognised = true
	return nil
}

// readAPIResources finds its way by the NAMESPACED column, since SHORTNAMES may be blank.
func (d *dump) readAPIResources(rows []textLine) error {
	for _, row := range rows {
		words := strings.Fields(row.text)
		i := slices.IndexFunc(words, func(word string) bool { return word == "true" || word == "false" })
		if i < 2 || i+1 >= len(words) || !groupVersion.MatchString(words[i-1]) {
			return d.errorAt(row.number, "%.60q is not a line of kubectl api-resources", row.text)
		}
		d.snapshot.apis = append(d.snapshot.apis, catalog.APIOf(words[i-1], words[i+1]))
	}
	d.recognised = true
	return nil
}
