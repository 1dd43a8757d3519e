package story

import "io/fs"

// Recordings returns the story's transcripts from a running OLM, which are the files NAME-1.txt,
// NAME-2.txt and so on. There are several where OLM's own outcome depends on timing.
func (s Story) Recordings(dir fs.FS) ([]string, error) {
	names, err := fs.Glob(dir, s.Name+"-*.txt")
	if err != nil {
		return nil, err
	}
	var transcripts []string
	for _, name := range names {
		data, err := fs.ReadFile(dir, name)
		if err != nil {
			return nil, err
		}
		transcripts = append(transcripts, string(data))
	}
	return transcripts, nil
}
