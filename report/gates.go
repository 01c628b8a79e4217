package report

import (
	"fmt"
	"strconv"
	"strings"

	"bist/internal/finding"
	"bist/internal/prose"
)

// Gates are the conditions under which a report fails.
type Gates struct {
	Under Thresholds
	On    SeverityGate
}

// Thresholds holds the least percentage of each measure. As text, it is "80", for lines and branches, or a list
// such as "lines=90,mcdc=60".
type Thresholds struct{ least [measures]float64 }

// UnmarshalText adds thresholds.
func (t *Thresholds) UnmarshalText(text []byte) error {
	for item := range strings.SplitSeq(string(text), ",") {
		name, number, named := strings.Cut(strings.TrimSpace(item), "=")
		if !named {
			number = name
		}
		percent, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(number), "%"), 64)
		if valid := percent >= 0 && percent <= 100; err != nil || !valid {
			return fmt.Errorf("%q is not a percentage from 0 to 100", number)
		}
		if !named {
			t.least[Lines], t.least[Branches] = percent, percent
		} else if m, known := measureNamed(name); known {
			t.least[m] = percent
		} else {
			return fmt.Errorf("there is no measure %q: use lines, branches, conditions, mcdc or functions", name)
		}
	}
	return nil
}

func measureNamed(name string) (Measure, bool) {
	name = strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), "/", ""))
	for m := range measures {
		if key := m.Key(); key == name || key == name+"s" || key == name+"es" {
			return m, true
		}
	}
	return 0, false
}

// SeverityGate is the least severity of a finding that fails a report. The zero value fails on none.
type SeverityGate struct{ least finding.Severity }

// UnmarshalText reads "error", "warning" or "none".
func (g *SeverityGate) UnmarshalText(text []byte) error {
	switch g.least = finding.Severity(text); g.least {
	case finding.Error, finding.Warning, "none":
		return nil
	}
	return fmt.Errorf("%q is not error, warning or none", text)
}

// Failures says why the report fails the gates, if it does.
func (r *Report) Failures(gates Gates) (failures []string) {
	for m := range measures {
		if tally, least := r.Totals[m], gates.Under.least[m]; 100*float64(tally.Covered) < least*float64(tally.Total) {
			failures = append(failures, fmt.Sprintf("%s: %s (%s) is under %g%%", m.Key(), tally.Percent(), tally, least))
		}
	}
	for _, file := range r.Files {
		// Leaving a file out must not be a way to pass.
		if file.State == Changed && gates.Under != (Thresholds{}) {
			failures = append(failures, file.Name+" has changed since it was built, so its coverage is unknown")
		}
	}
	if gates.Under != (Thresholds{}) && r.Diff == "" && r.Totals[Lines].Total == 0 {
		failures = append(failures, "there is no coverage to judge")
	}
	if n := r.Count(finding.Error); n > 0 && (gates.On.least == finding.Error || gates.On.least == finding.Warning) {
		failures = append(failures, prose.Count(n, "error"))
	}
	if n := r.Count(finding.Warning); n > 0 && gates.On.least == finding.Warning {
		failures = append(failures, prose.Count(n, "warning"))
	}
	return failures
}
