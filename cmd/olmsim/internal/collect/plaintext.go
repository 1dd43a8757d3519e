package collect

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

var (
	// chatter is what kubectl writes to stderr, and people save along with the rest.
	chatter      = regexp.MustCompile(`^(?i:warning:|error:|[EWI]\d{4} |\$ |#)`)
	groupVersion = regexp.MustCompile(`^([a-z0-9.-]+/[a-z0-9]+|v1)$`)
	versionLine  = regexp.MustCompile(`^(Client|Kustomize|Server|Kubernetes) Version: `)
	gitVersion   = regexp.MustCompile(`GitVersion:"([^"]*)"`)
)

// plainText reads the outputs that are neither YAML nor JSON, each known by its first line.
func (s *Snapshot) plainText(file string, text []byte) (recognised bool, err error) {
	var read func(line string) error
	number := 0
	for raw := range bytes.Lines(text) {
		number++
		line := string(bytes.TrimSpace(raw))
		switch words := strings.Fields(line[:min(len(line), 200)]); {
		case line == "" || chatter.MatchString(line):
			continue
		case read != nil:
		case versionLine.MatchString(line):
			read = func(line string) error { return s.versionLine(file, line) }
			defer func() {
				if err == nil && s.kube.where != file && s.openShift.where != file {
					err = fmt.Errorf("%s: no server version: kubectl did not reach the cluster", file)
				}
			}()
		case groupVersion.MatchString(line) && (strings.Contains(line, "/v") || line == "v1"):
			read = s.apiVersionsLine
		case slices.Contains(words, "NAMESPACED") && slices.Contains(words, "APIGROUP"):
			return true, fmt.Errorf("%s: api-resources of kubectl before 1.20 lacks the versions: use a newer kubectl, or api-versions", file)
		case slices.Contains(words, "NAMESPACED") && slices.Contains(words, "APIVERSION"):
			read = s.apiResourcesLine
			continue
		default:
			return false, nil
		}
		if err := read(line); err != nil {
			return true, &document.Error{File: file, Line: number, Message: err.Error()}
		}
	}
	return read != nil, nil
}

// versionLine reads a line of kubectl version, or of oc version, whose server is OpenShift.
func (s *Snapshot) versionLine(file, line string) error {
	label, value, _ := strings.Cut(line, ": ")
	if m := gitVersion.FindStringSubmatch(value); m != nil {
		value = m[1]
	}
	switch {
	case label == "Server Version" && !strings.HasPrefix(strings.TrimPrefix(value, "v"), "1."):
		return s.setVersions("", value, file)
	case label == "Server Version" || label == "Kubernetes Version":
		return s.setVersions(value, "", file)
	}
	return nil
}

func (s *Snapshot) apiVersionsLine(line string) error {
	if !groupVersion.MatchString(line) {
		return fmt.Errorf("%.60q is not a line of kubectl api-versions", line)
	}
	s.groupVersions = append(s.groupVersions, line)
	return nil
}

// apiResourcesLine finds its way by the NAMESPACED column, since SHORTNAMES may be blank.
func (s *Snapshot) apiResourcesLine(line string) error {
	words := strings.Fields(line)
	i := slices.IndexFunc(words, func(word string) bool { return word == "true" || word == "false" })
	if i < 2 || i+1 >= len(words) || !groupVersion.MatchString(words[i-1]) {
		return fmt.Errorf("%.60q is not a line of kubectl api-resources", line)
	}
	s.apis = append(s.apis, catalog.APIOf(words[i-1], words[i+1]))
	return nil
}
