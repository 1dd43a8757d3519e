package document

import (
	"io"
	"os"
)

// maxSmallFileSize is some ten times the profile of a cluster with a thousand operators.
const maxSmallFileSize = 8 << 20

// ReadSmallFile is ReadFile for a file that is parsed as a whole, such as a profile. Its limit is lower.
func ReadSmallFile(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, FileError(name, err)
	}
	defer func() { _ = f.Close() }()
	limited := &io.LimitedReader{R: f, N: maxSmallFileSize + 1}
	text, err := Read(name, limited, 0)
	if limited.N == 0 {
		return nil, &Error{File: name, Message: "larger than the limit of 8 MiB for such a file", Limit: true}
	}
	return text, err
}
