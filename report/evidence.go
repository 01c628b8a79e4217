package report

import (
	"cmp"
	"regexp"
	"slices"

	"bist/internal/diagnostic"
	"bist/internal/finding"
	"bist/runtime/rundata"
)

type findingKey struct {
	finding.Position
	rule    finding.Rule
	message string
}

// joinFindings lists each fault once, whether the runs found it, the analysis, or both.
func (l *loader) joinFindings() {
	raised, predicted := l.raisedFindings(), l.predictedFindings()
	byLine := map[finding.Position][]*Finding{}
	for _, f := range predicted {
		for _, at := range sitesOf(f) {
			at.Column = 0
			byLine[at] = append(byLine[at], f)
		}
	}
	confirmed := map[*Finding]bool{}
	for _, f := range raised {
		if static := bestMatch(f, byLine[finding.Position{File: f.File, Line: f.Line}]); static != nil {
			confirmed[static] = true
			f.confirm(static)
		}
		l.Findings = append(l.Findings, *f)
	}
	for _, f := range predicted {
		if !confirmed[f] {
			l.Findings = append(l.Findings, *f)
		}
	}
	slices.SortStableFunc(l.Findings, func(a, b Finding) int {
		return cmp.Or(a.Compare(b.Position), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
}

// localize makes the paths of a unit's finding those of this checkout.
func (l *loader) localize(u *unit, f finding.Finding) *Finding {
	f.File, f.Notes = u.local(f.File), slices.Clone(f.Notes)
	for i := range f.Notes {
		f.Notes[i].File = u.local(f.Notes[i].File)
	}
	return &Finding{Finding: f, Stale: l.isStale(u, f.File)}
}

// outdated reports whether a finding is about an old text of a file that has been built again since.
func (l *loader) outdated(f *Finding) bool {
	return f.Stale && !l.stale[f.File]
}

// raisedFindings returns what the runs found. A message can hold values, so only the first at a site is kept.
func (l *loader) raisedFindings() (all []*Finding) {
	seen := map[findingKey]*Finding{}
	for _, entry := range l.logged {
		u := l.units[entry.Unit]
		if u == nil && entry.Unit != "" && len(l.options.Units) > 0 || u != nil && u.superseded {
			continue
		}
		f := &Finding{Finding: entry.Finding}
		if u != nil {
			f = l.localize(u, entry.Finding)
		} else if entry.Unit != "" {
			l.Skipped = append(l.Skipped, "no map describes the unit that raised "+entry.String())
			continue
		}
		if l.outdated(f) {
			continue
		}
		key := findingKey{Position: f.Position, rule: f.Rule}
		if seen[key] == nil {
			f.Evidence, seen[key], all = AtRunTime, f, append(all, f)
		}
		if f = seen[key]; entry.test != rundata.DefaultRun && !slices.Contains(f.Tests, entry.test) {
			f.Tests = append(f.Tests, entry.test)
		}
	}
	return all
}

// predictedFindings returns what the analysis found, each marked with whether any run came there.
func (l *loader) predictedFindings() (all []*Finding) {
	type part struct {
		*unit
		*rundata.File
	}
	parts := map[string][]part{}
	for _, u := range l.live {
		for i := range u.Files {
			if file := &u.Files[i]; hasCode(file) && l.sources.matches(file) {
				parts[file.Path] = append(parts[file.Path], part{u, file})
			}
		}
	}
	seen := map[findingKey]bool{}
	for _, u := range l.live {
		for _, static := range u.Findings {
			f := l.localize(u, static)
			key := findingKey{f.Position, f.Rule, f.Message}
			if seen[key] || l.outdated(f) || l.sources.read(f.File).text == nil {
				continue
			}
			f.Evidence, seen[key], all = NeverReached, true, append(all, f)
			candidates := parts[f.File]
			if i := slices.IndexFunc(u.Files, func(file rundata.File) bool { return file.Path == f.File }); f.Stale {
				candidates = []part{{u, &u.Files[i]}}
			}
			for _, p := range candidates {
				if reached := p.hits[p.PointAt(f.Line, f.Column)] > 0; reached && !p.CoverageOnly {
					f.Evidence = Executed
				} else if reached && f.Evidence == NeverReached {
					f.Evidence = Unchecked
				}
			}
		}
	}
	return all
}

// sitesOf returns the places at which a run could raise a static finding. A run puts a leak at the call of malloc
// itself, where the analysis names the call of its wrapper.
func sitesOf(f *Finding) []finding.Position {
	sites := []finding.Position{f.Position}
	for _, note := range f.Notes {
		if (f.Rule == finding.Leak || f.Rule == finding.FileLeak) && handedOut.MatchString(note.Message) {
			sites = append(sites, note.Position)
		}
	}
	return sites
}

var (
	handedOut  = regexp.MustCompile(`(allocated|opened) here`)
	quotedName = regexp.MustCompile("['`]([^'`]+)['`]")
)

// bestMatch returns the static finding on its line that a run's finding confirms, or nil. Two uninitialized uses are
// told apart by their columns and their names.
func bestMatch(raised *Finding, candidates []*Finding) (best *Finding) {
	bestScore := 0
	for _, static := range candidates {
		score := 0
		switch {
		case static.Rule == raised.Rule:
			score = 2
		case static.Rule == finding.RiskyCall && raised.Rule == finding.OutOfBounds:
			score = 1
		default:
			continue
		}
		a, b := quotedName.FindStringSubmatch(static.Message), quotedName.FindStringSubmatch(raised.Message)
		if static.Column == raised.Column {
			score += 2
		}
		if a != nil && b != nil && a[1] == b[1] {
			score += 4
		}
		if score > bestScore {
			best, bestScore = static, score
		}
	}
	return best
}

// confirm adds what the analysis knows to a run's finding: the path to the fault, and perhaps a better hint.
func (f *Finding) confirm(static *Finding) {
	f.Evidence, f.Hint = Confirmed, cmp.Or(f.Hint, static.Hint)
	callers := slices.IndexFunc(f.Notes, diagnostic.IsCaller)
	if callers < 0 {
		callers = len(f.Notes)
	}
	own := slices.DeleteFunc(slices.Clone(f.Notes[:callers]), func(note finding.Note) bool {
		return slices.ContainsFunc(static.Notes, func(other finding.Note) bool { return other.File == note.File && other.Line == note.Line })
	})
	f.Notes = slices.Concat(own, static.Notes, f.Notes[callers:])
}
