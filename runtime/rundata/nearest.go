package rundata

import (
	"encoding/json"

	"bist/internal/finding"
)

// NearestName is the log in which test generation says how close it came to the outcomes that it missed.
const NearestName = "nearest.jsonl"

// Nearest is a line of that log. Its place and text are those of a Condition.
type Nearest struct {
	Version int `json:"version"`
	finding.Position
	Text    string `json:"text"`
	Truth   bool   `json:"truth"`
	Nearest string `json:"nearest"` // "69999 against 70000"
}

// ReadNearest reads such a log, as ReadFindings does.
func ReadNearest(path string) ([]Nearest, error) {
	return readLog(path, func(line []byte) (n Nearest, err error) {
		if json.Unmarshal(line, &n) != nil {
			return n, errCorrupt
		} else if n.Version != logVersion {
			return n, errVersion
		}
		return n, nil
	})
}
