package testmode

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"bist/internal/atomicfile"
	"bist/internal/datadir"
	"bist/internal/finding"
	"bist/preproc/analysis"
	"bist/runtime/rundata"
)

// Digest is what is left to do for a text once its unit has been dropped. It can be stored with encoding/gob.
type Digest struct {
	ID    string
	Files []string       // the project's files that it was made from
	Code  *analysis.File // nil where only coverage is wanted

	unwritten *rundata.Map // nil in a digest that has been stored
}

// Digest returns the text's digest.
func (t *Text) Digest() Digest {
	digest := Digest{ID: t.ID, Files: t.Files(), unwritten: t.Output.Probes.Map}
	if !t.options.CoverageOnly {
		digest.Code = analysis.Digest(t.Unit, t.options.Templates)
	}
	return digest
}

// WriteMap stores the unit's map, without static findings.
func (t *Text) WriteMap() error { return writeMap(t.options.DataDir, t.Output.Probes.Map) }

func writeMap(dataDir string, m *rundata.Map) error {
	if err := datadir.Make(dataDir); err != nil {
		return err
	}
	return atomicfile.Write(rundata.MapPath(dataDir, m.ID), m.Encode(), 0o666)
}

// Static is the outcome of the static checks.
type Static struct {
	Findings []finding.Finding
	Warnings []string
}

// Conclude checks some units as one program, and stores each one's map with the findings in its files.
func Conclude(digests []Digest, options Options) (static Static, err error) {
	var result *analysis.Result
	if !options.CoverageOnly {
		var files []*analysis.File
		for _, digest := range digests {
			files = append(files, digest.Code)
		}
		result = analysis.Check(files, analysis.Options{Templates: options.Templates, Enabled: options.Settings.Enabled})
		static.Findings = result.Plain()
		for _, failure := range result.Failed {
			static.Warnings = append(static.Warnings, "bist: warning: a fault in bist itself left a function out of the static checks: "+failure)
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, digest := range digests {
		var variables []rundata.Variable
		if result != nil {
			variables = result.Variables(digest.Code)
		}
		group.Go(func() (err error) {
			m := digest.unwritten
			if m == nil {
				if m, err = rundata.ReadMap(rundata.MapPath(options.DataDir, digest.ID)); err != nil {
					return err
				}
			}
			elsewhere := func(f finding.Finding) bool { return !slices.Contains(digest.Files, f.File) }
			m.SetStatic(slices.DeleteFunc(slices.Clone(static.Findings), elsewhere), variables)
			return writeMap(options.DataDir, m)
		})
	}
	return static, group.Wait()
}
