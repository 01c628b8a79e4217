package syntax

import (
	"slices"
	"strings"

	"bist/internal/finding"
)

// The comments that silence rules: on one line, and in the function that holds or follows the comment.
const (
	IgnoreLine     = "bist:ignore"
	IgnoreFunction = "bist:ignore-function"
)

// Ignored returns the rules that a comment of the given kind names. Words after them are the author's reason.
func (c Comment) Ignored(kind string) (rules []finding.Rule) {
	words := strings.Fields(strings.ReplaceAll(c.Text, ",", " "))
	if len(words) == 0 || words[0] != kind {
		return nil
	}
	for _, word := range words[1:] {
		rule := finding.Rule(strings.TrimRight(word, ":.;"))
		if _, known := rule.Info(); !known {
			break
		}
		rules = append(rules, rule)
	}
	return rules
}

// Silencer returns the comment that silences a rule at a token of a function, or nil.
func (u *Unit) Silencer(rule finding.Rule, token int, f *Function) *Comment {
	file, line := u.FileOf(token), int(u.Tokens[token].Line)
	for i, c := range file.Comments {
		inFunction := f != nil && u.FileOf(f.Last) == file &&
			int(u.Tokens[f.First].Line) <= c.Subject && c.Subject <= int(u.Tokens[f.Last].Line)
		if c.Subject == line && slices.Contains(c.Ignored(IgnoreLine), rule) ||
			inFunction && slices.Contains(c.Ignored(IgnoreFunction), rule) {
			return &file.Comments[i]
		}
	}
	return nil
}
