package settings

import (
	"fmt"
	"slices"

	"bist/internal/finding"
)

// ruleName is a rule, or "all".
type ruleName struct{ rule finding.Rule }

const allRules finding.Rule = "all"

func (n *ruleName) UnmarshalText(text []byte) error {
	n.rule = finding.Rule(text)
	if _, known := n.rule.Info(); !known && n.rule != allRules {
		return fmt.Errorf("there is no rule %q", text)
	}
	return nil
}

type switches struct {
	Enable  []ruleName `toml:"enable"`
	Disable []ruleName `toml:"disable"`
}

// apply returns a rule's state after the switches. A rule's own name outranks "all".
func (s switches) apply(rule finding.Rule, on bool) bool {
	for _, name := range []ruleName{{rule}, {allRules}} {
		if slices.Contains(s.Disable, name) {
			return false
		}
		if slices.Contains(s.Enable, name) {
			return true
		}
	}
	return on
}

// override holds switches for the code that matches both its paths and its functions, where it has them.
type override struct {
	switches
	Paths     []Glob `toml:"paths"`
	Functions []Glob `toml:"functions"`
}

var (
	rulesTable     = Register[switches]("rules")
	overridesTable = Register[[]override]("override")
)

// Enabled reports whether a rule is on in a function (empty at file scope) of a file, given by absolute path.
// Later overrides outrank earlier ones, and all of them outrank [rules].
func (s *Settings) Enabled(rule finding.Rule, path, function string) bool {
	info, _ := rule.Info()
	on := rulesTable.Of(s).apply(rule, !info.Optional)
	for _, o := range overridesTable.Of(s) {
		if switched := o.apply(rule, on); switched != on &&
			(o.Paths == nil || slices.ContainsFunc(o.Paths, func(g Glob) bool { return g.MatchPath(s.Dir(), path) })) &&
			(o.Functions == nil || slices.ContainsFunc(o.Functions, func(g Glob) bool { return g.MatchName(function) })) {
			on = switched
		}
	}
	return on
}
