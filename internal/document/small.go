package document

import (
	"bytes"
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
	if err != nil {
		return nil, err
	}
	return text, Piece{File: name, Text: text}.CheckEntries()
}

// maxEntries bounds what parsing costs, which is some 500 bytes for each value however short it is.
const maxEntries = 500_000

// CheckEntries refuses text that may hold too many values to be parsed as a whole. It counts the
// marks that can start an entry of a list or a mapping, also those within strings.
func (p Piece) CheckEntries() error {
	if p.countEntries() > maxEntries {
		return &Error{File: p.File, Line: p.Line, Message: "more than the limit of 500,000 lines and entries", Limit: true}
	}
	return nil
}

func (p Piece) countEntries() int {
	entries := max(bytes.Count(p.Text, []byte("\n")), bytes.Count(p.Text, []byte("\r")))
	for _, mark := range []string{",", "[", "{", "- ", "? "} {
		entries += bytes.Count(p.Text, []byte(mark))
	}
	return entries
}
