package harness

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"bist/preproc/analysis/format"
	"bist/preproc/syntax"
	"bist/templates"
	"bist/testgen/trace"
)

const longestWord = 200

// dictionary holds the constants of the code that the targets lead to.
type dictionary struct {
	integers, reals map[uint64]bool
	words           map[string]bool
	formats         []string
}

var notWords = regexp.MustCompile(`%[-+ #0-9.lhz]*[diuxXscfgp]|^\s*$`)

func (h *Harness) dictionary() dictionary {
	d := dictionary{integers: map[uint64]bool{}, reals: map[uint64]bool{}, words: map[string]bool{}}
	visitor := syntax.Visitor{Expr: func(e *syntax.Expr) bool {
		switch callee := e.Callee(); {
		case e.IsConst:
			d.integers[uint64(e.Value)], d.reals[math.Float64bits(float64(e.Value))] = true, true
			return false
		case e.Kind == syntax.FloatConst:
			d.reals[math.Float64bits(e.Real)] = true
		case e.Kind == syntax.StringConst && len(e.Text) <= longestWord && !notWords.MatchString(e.Text):
			d.words[e.Text] = true
		case callee != nil && callee.System:
			entry := h.library.Lookup(callee.Name)
			if entry != nil && entry.Format != nil && entry.Format.Kind == templates.Scanf && int(entry.Format.At) < len(e.Args) {
				if text := e.Args[entry.Format.At].Uncast(); text.Kind == syntax.StringConst && text.Text != "" {
					d.formats = append(d.formats, plainFormat(text.Text))
				}
			}
			// What is printed is seldom what is read.
			return !slices.Contains([]string{"printf", "fprintf", "puts", "fputs", "perror", "__assert_fail"}, callee.Name)
		}
		return true
	}}
	for _, site := range h.Sites {
		if site.Role == trace.Entry && h.Reached[site.Function] {
			visitor.WalkStmt(site.Function.Body)
		} else if site.Role == trace.Arm && h.Reached[site.Function] {
			d.integers[site.Label] = true
		}
	}
	for _, s := range h.Symbols {
		for _, declarator := range s.Declarators {
			if declarator.Init != nil && declarator.Init.Last-declarator.Init.First < 400 {
				visitor.WalkExpr(declarator.Init)
			}
		}
	}
	if h.Uses(fileUsers...) {
		d.words[fileNames[0]] = true
	}
	return d
}

// plainFormat cuts each of a scanf format's conversions down to %d, %f, %c or %s.
func plainFormat(text string) string {
	var plain strings.Builder
	for _, c := range format.Parse(templates.Scanf, text).Conversions {
		before, rest, _ := strings.Cut(text, c.Text)
		if text = rest; before == "" && plain.Len() > 0 && c.Letter != 'c' {
			before = " "
		}
		plain.WriteString(before)
		switch {
		case c.Letter == 'n':
		case c.Letter == '%' || c.Letter == 'c':
			plain.WriteString("%" + string(c.Letter))
		case c.IsInteger():
			plain.WriteString("%d")
		case c.IsFloat():
			plain.WriteString("%f")
		default:
			plain.WriteString("%s")
		}
	}
	return plain.String() + strings.ReplaceAll(text, "%", "%%")
}
