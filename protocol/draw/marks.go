package draw

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bist/internal/atomicfile"
	"bist/internal/datadir"
	"bist/protocol/model"
)

// Marks is what a run showed of each transition.
type Marks struct {
	Passed []int   `json:"passed"`         // sorted
	Path   [][]int `json:"path,omitempty"` // the steps of the first failure, the failing one last
	Failed []int   `json:"failed,omitempty"`
}

// marksFile is named after the model's drawing, so marks can never meet a model that has changed since.
func marksFile(dataDir string, g *model.Graph) string {
	return filepath.Join(dataDir, "model-runs-1", fmt.Sprintf("%.12x.json", sha256.Sum256(DOT(g, nil))))
}

func dataDir(workingDir string) string {
	return append(datadir.Above(workingDir), datadir.In(workingDir))[0]
}

// Save keeps the marks as those of the model's last run.
func (m Marks) Save(workingDir string, g *model.Graph) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return atomicfile.Write(marksFile(dataDir(workingDir), g), data, 0o666)
}

// LastRun returns the marks of the model's last run.
func LastRun(workingDir string, g *model.Graph) (*Marks, error) {
	path := marksFile(dataDir(workingDir), g)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has not been run as it is now; use `bist model run` first", g.File)
	} else if err != nil {
		return nil, err
	}
	var m Marks
	if err := json.Unmarshal(data, &m); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &m, nil
}
