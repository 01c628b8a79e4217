package testmode

import (
	"slices"

	"bist/internal/atomicfile"
	"bist/internal/finding"
	"bist/preproc/analysis"
	"bist/runtime/rundata"
)

// Digest is what the static checks need of a text.
type Digest struct {
	ID    string
	Files []string // the project's files that it was made from
	Code  *analysis.File
}

// WriteMap stores the unit's map in the data folder.
func (t *Text) WriteMap() error {
	return atomicfile.Write(rundata.MapPath(t.options.DataDir, t.ID), t.Output.Probes.Map.Encode(), 0o666)
}

// Digest returns the text's digest. It has no code where only coverage is wanted.
func (t *Text) Digest() Digest {
	digest := Digest{ID: t.ID, Files: t.Files()}
	if !t.options.CoverageOnly {
		digest.Code = analysis.Digest(t.Unit, t.options.Templates)
	}
	return digest
}

// Check returns the static findings of some units, and puts each into the maps of the units that hold its file.
func Check(digests []Digest, options Options) ([]finding.Finding, error) {
	if options.CoverageOnly {
		return nil, nil
	}
	var files []*analysis.File
	for _, digest := range digests {
		files = append(files, digest.Code)
	}
	findings := analysis.Check(files, analysis.Options{Templates: options.Templates, Enabled: options.Settings.Enabled}).Plain()
	for _, digest := range digests {
		own := slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return !slices.Contains(digest.Files, f.File) })
		path := rundata.MapPath(options.DataDir, digest.ID)
		m, err := rundata.ReadMap(path)
		if err != nil {
			return nil, err
		}
		if len(own) == 0 && len(m.Findings) == 0 {
			continue
		}
		m.SetStatic(own, nil)
		if err := atomicfile.Write(path, m.Encode(), 0o666); err != nil {
			return nil, err
		}
	}
	return findings, nil
}
