package analysis

import (
	"fmt"
	"slices"
	"strings"

	"bist/internal/finding"
	"bist/preproc/analysis/engine"
	"bist/preproc/syntax"
)

// staticRules lists the rules that the analyses know. A comment on any other is meant for a run.
var staticRules = []finding.Rule{
	finding.Uninitialized, finding.NullDereference, finding.OutOfBounds, finding.UseAfterFree, finding.UseAfterScope,
	finding.DoubleFree, finding.InvalidFree, finding.Leak, finding.FileLeak, finding.DivideByZero, finding.RiskyCall,
	finding.Format, finding.FileMisuse, finding.LiteralWrite,
}

// Extent is the lines of a function.
type Extent struct {
	Name, File  string
	First, Last int
}

// Ignore is a comment's request to silence one rule on some lines of its file.
type Ignore struct {
	finding.Position
	Rule        finding.Rule
	First, Last int
}

func extents(unit *syntax.Unit) []Extent {
	list := make([]Extent, len(unit.Functions))
	for i, f := range unit.Functions {
		last := unit.Position(f.Last)
		list[i] = Extent{Name: f.Symbol.Name, File: last.File, First: unit.Position(f.First).Line, Last: last.Line}
	}
	return list
}

// ignores lists the comments that are about code which the unit has; the preprocessor may have dropped the rest.
func ignores(unit *syntax.Unit) (list []Ignore) {
	for _, file := range unit.Files {
		if len(file.Comments) == 0 {
			continue
		}
		for _, f := range unit.Functions {
			if unit.FileOf(f.Last) != file {
				continue
			}
			first, last := unit.Position(f.First).Line, unit.Position(f.Last).Line
			for _, c := range file.Comments {
				if c.Subject < first || last < c.Subject {
					continue
				}
				at := finding.Position{File: file.Path, Line: c.Line, Column: c.Column}
				for _, rule := range c.Ignored(syntax.IgnoreFunction) {
					list = append(list, Ignore{at, rule, first, last})
				}
				if slices.ContainsFunc(unit.Tokens[f.First:f.Last+1], func(t syntax.Token) bool { return int(t.Line) == c.Subject }) {
					for _, rule := range c.Ignored(syntax.IgnoreLine) {
						list = append(list, Ignore{at, rule, c.Subject, c.Subject})
					}
				}
			}
		}
	}
	return list
}

type silencer struct {
	options   Options
	functions map[string][]Extent
	ignores   map[string][]Ignore
	used      map[Ignore]bool
}

func newSilencer(files []*File, options Options) *silencer {
	s := &silencer{options: options, functions: map[string][]Extent{}, ignores: map[string][]Ignore{}, used: map[Ignore]bool{}}
	for _, file := range files {
		for _, extent := range file.Functions {
			s.functions[extent.File] = append(s.functions[extent.File], extent)
		}
		for _, ignore := range file.Ignores {
			s.ignores[ignore.File] = append(s.ignores[ignore.File], ignore)
		}
	}
	return s
}

func (s *silencer) functionAt(file string, line int) string {
	for _, extent := range s.functions[file] {
		if extent.First <= line && line <= extent.Last {
			return extent.Name
		}
	}
	return ""
}

func (s *silencer) enabled(rule finding.Rule, file, function string) bool {
	return s.options.Enabled == nil || s.options.Enabled(rule, file, function)
}

func (s *silencer) apply(found []Finding) (kept, stale []Finding) {
	for _, f := range found {
		f.Function = s.functionAt(f.File, f.Line)
		silenced := !s.enabled(f.Rule, f.File, f.Function)
		for _, at := range []finding.Position{f.Position, f.Call} {
			for _, ignore := range s.ignores[at.File] {
				if ignore.Rule == f.Rule && ignore.First <= at.Line && at.Line <= ignore.Last {
					silenced, s.used[ignore] = true, true
				}
			}
		}
		if !silenced {
			kept = append(kept, f)
		}
	}
	for _, list := range s.ignores {
		for _, ignore := range list {
			function := s.functionAt(ignore.File, ignore.First)
			if !s.used[ignore] && slices.Contains(staticRules, ignore.Rule) && s.enabled(finding.StaleIgnore, ignore.File, function) {
				stale = append(stale, staleWarning(ignore, function))
			}
		}
	}
	slices.SortFunc(stale, func(a, b Finding) int {
		return strings.Compare(a.Message, b.Message)
	})
	return kept, distinct(stale)
}

func staleWarning(ignore Ignore, function string) Finding {
	return Finding{Function: function, Finding: engine.Finding{Finding: finding.Finding{
		Position: ignore.Position, Severity: finding.Warning, Rule: finding.StaleIgnore,
		Message: fmt.Sprintf("this comment silences no static %s finding", ignore.Rule),
		Hint:    "remove it, unless it is there for a finding at run time",
	}}}
}
