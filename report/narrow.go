package report

import (
	"context"
	"fmt"
	"slices"

	"bist/internal/finding"
	"bist/internal/fspath"
)

// narrow applies the exclusions, and drops what the options do not ask about.
func (l *loader) narrow(ctx context.Context) error {
	for _, path := range l.options.Paths {
		if !slices.ContainsFunc(l.Files, func(file *File) bool { return fspath.Holds(path, file.Path) }) {
			return fmt.Errorf("%s: no code of it has been built with bist", l.Name(path))
		}
	}
	l.Files = slices.DeleteFunc(l.Files, func(file *File) bool { return !l.wantsPath(file.Path) })
	l.Findings = slices.DeleteFunc(l.Findings, func(f Finding) bool {
		// An error that a run has raised is a fact about the whole program, wherever it stands.
		proven := f.Severity == finding.Error && (f.Evidence == AtRunTime || f.Evidence == Confirmed)
		return !l.wantsPath(f.File) || l.excludes(f.File) && !proven
	})
	l.Checkpoints = slices.DeleteFunc(l.Checkpoints, func(c Checkpoint) bool { return !l.wantsPath(c.File) || l.excludes(c.File) })
	for _, file := range l.Files {
		if l.excludes(file.Path) {
			*file = File{Path: file.Path, Name: file.Name, State: Excluded, Source: file.Source}
		} else {
			l.Warnings = append(l.Warnings, file.applyMarkers()...)
		}
	}
	if l.options.Diff == "" {
		return nil
	}
	changes, err := changesSince(ctx, l.Root, l.options.Diff)
	if err == nil {
		l.keepOnly(changes)
	}
	return err
}

func (l *loader) wantsPath(path string) bool {
	return len(l.options.Paths) == 0 || slices.ContainsFunc(l.options.Paths, func(dir string) bool { return fspath.Holds(dir, path) })
}

func (l *loader) excludes(path string) bool {
	return slices.ContainsFunc(l.options.Exclude, func(e Exclusion) bool { return e.Glob.MatchPath(e.Dir, path) })
}

// keepOnly drops all that a change did not touch.
func (l *loader) keepOnly(changes changes) {
	l.Checkpoints = slices.DeleteFunc(l.Checkpoints, func(c Checkpoint) bool { return !changes.of(c.File).touches(c.Line, c.Line) })
	l.Findings = slices.DeleteFunc(l.Findings, func(f Finding) bool {
		return !changes.of(f.File).touches(f.Line, f.Line) &&
			!slices.ContainsFunc(f.Notes, func(n finding.Note) bool { return changes.of(n.File).touches(n.Line, n.Line) })
	})
	l.Files = slices.DeleteFunc(l.Files, func(file *File) bool {
		changed := changes.of(file.Path)
		file.Lines = slices.DeleteFunc(file.Lines, func(line *Line) bool { return !changed.touches(line.Number, line.Number) })
		file.Functions = slices.DeleteFunc(file.Functions, func(f *Function) bool { return !changed.touches(f.Line, f.EndLine) })
		file.Switches = slices.DeleteFunc(file.Switches, func(s *Switch) bool { return !changed.touches(s.Line, s.Line) })
		file.Decisions = slices.DeleteFunc(file.Decisions, func(d *Decision) bool {
			kept := false
			for i := range d.Conditions {
				c := &d.Conditions[i]
				if changed.touches(c.Line, c.Line) {
					kept = true
				} else {
					c.exclude()
				}
			}
			return !kept
		})
		return len(changed) == 0 || file.State == Current && len(file.Lines) == 0
	})
}
