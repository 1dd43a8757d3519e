package collect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/document"
)

const (
	redacted = "REDACTED"
	// maxMessage is in characters. A failed resolution can name every bundle of a channel.
	maxMessage = 2000
	// secretWord matches the names under which credentials are usually passed.
	secretWord = `(?i:password|passwd|token|secret_?key|client_?secret|api[_-]?key|access[_-]?key|credentials?|signature)`
)

// credentials match the forms in which a message can quote one. What is left of a match is its first group.
var credentials = []*regexp.Regexp{
	regexp.MustCompile(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|$)`),
	regexp.MustCompile(`(://[^\s"?]*\?)[^\s"']+`),                                // the query of a URL
	regexp.MustCompile(`\b((?:Bearer|Basic) )[\w.~+/=-]{3,}[\dA-Z=][\w.~+/=-]*`), // an Authorization header
	regexp.MustCompile(`()\beyJ[\w-]+\.[\w-]+\.[\w-]*`),                          // a JSON web token
	regexp.MustCompile(`(` + secretWord + `=)[^\s"',;&]+`),
	regexp.MustCompile(`((?:` + secretWord + `|"auth)\\?"? ?[:=] ?\\?")[^"\\]+`),
	regexp.MustCompile(`((?i:password|passwd): )[^\s"',;]+`),
	// The API server quotes a Deployment that it refuses, with its environment.
	regexp.MustCompile(`((?:, Value:|"value":)")(?:[^"\\]|\\.)+`),
}

var (
	loginInURL = regexp.MustCompile(`(://)[^\s/"']+@`)
	// loginInImage needs a path after the host, which tells USER:PASSWORD@HOST from NAME:TAG@DIGEST.
	loginInImage = regexp.MustCompile(`(^|[\s"'=(])[^\s/"':@]+:[^\s/"']+@([\w.:-]+/)`)
	secretName   = regexp.MustCompile(secretWord + `|(?i:secret|pass|key)`)
)

// withoutLogin removes user names and passwords from the URLs and image references in a text.
func withoutLogin(text string) string {
	text = loginInURL.ReplaceAllString(text, "${1}")
	return loginInImage.ReplaceAllString(text, "${1}${2}")
}

type envVar struct {
	Name  string        `json:"name"`
	Value document.Text `json:"value"`
}

// configuredSecrets returns the values in Subscriptions' config that look secret by their name,
// the longest first. Very short ones are left out, since they would match parts of other words.
func (s *Snapshot) configuredSecrets() []string {
	const shortest = 6
	var secrets []string
	for _, sub := range s.subscriptions.sorted() {
		for _, env := range sub.Spec.Config.Env {
			if len(env.Value) >= shortest && secretName.MatchString(env.Name) {
				secrets = append(secrets, string(env.Value))
			}
		}
	}
	slices.SortStableFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return secrets
}

// message returns a message from the cluster as a profile may hold it: redacted, and not too long.
func (s *Snapshot) message(text string) string {
	if text == "" {
		return ""
	}
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	text = withoutLogin(strings.TrimSpace(text))
	for _, credential := range credentials {
		text = credential.ReplaceAllString(text, "${1}"+redacted)
	}
	// An error has its subject at the start and its cause at the end, so the middle goes.
	runes := []rune(text)
	if len(runes) > maxMessage {
		return string(runes[:maxMessage/2]) + " [...] " + string(runes[len(runes)-maxMessage/2:])
	}
	return string(runes)
}
