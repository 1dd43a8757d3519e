package collect

import "regexp"

var (
	loginInURL = regexp.MustCompile(`(://)[^\s/"']+@`)
	// loginInImage needs a path after the host, which tells USER:PASSWORD@HOST from NAME:TAG@DIGEST.
	loginInImage = regexp.MustCompile(`(^|[\s"'=(])[^\s/"':@]+:[^\s/"']+@([\w.:-]+/)`)
)

// withoutLogin removes user names and passwords from the URLs and image references in a text.
func withoutLogin(text string) string {
	text = loginInURL.ReplaceAllString(text, "${1}")
	return loginInImage.ReplaceAllString(text, "${1}${2}")
}
