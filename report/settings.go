package report

import "bist/internal/settings"

// table is [report] in bist.toml.
var table = settings.Register[struct {
	Exclude   []settings.Glob `toml:"exclude"`
	FailUnder Thresholds      `toml:"fail-under"`
	FailOn    SeverityGate    `toml:"fail-on"`
}]("report")

// Exclusions returns the paths that the settings exclude.
func Exclusions(s *settings.Settings) (all []Exclusion) {
	for _, glob := range table.Of(s).Exclude {
		all = append(all, Exclusion{s.Dir(), glob})
	}
	return all
}

// GatesOf returns the gates that the settings ask for.
func GatesOf(s *settings.Settings) Gates { return Gates{table.Of(s).FailUnder, table.Of(s).FailOn} }
