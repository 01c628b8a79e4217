package testmode

import (
	"bist/internal/atomicfile"
	"bist/internal/finding"
	"bist/runtime/rundata"
)

// Digest is what the static checks need of a text.
type Digest struct {
	ID    string
	Files []string // the project's files that it was made from
}

// WriteMap stores the unit's map in the data folder.
func (t *Text) WriteMap() error {
	return atomicfile.Write(rundata.MapPath(t.options.DataDir, t.ID), t.Output.Probes.Map.Encode(), 0o666)
}

// Digest returns the text's digest. It has no code where only coverage is wanted.
func (t *Text) Digest() Digest {
	digest := Digest{ID: t.ID, Files: t.Files()}
	return digest
}

// Check returns the static findings of some units. The analyses are not linked in yet.
func Check(digests []Digest, options Options) ([]finding.Finding, error) { return nil, nil }
