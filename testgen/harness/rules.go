package harness

import (
	"context"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bist/internal/settings"
	"bist/preproc"
	"bist/preproc/syntax"
)

// FunctionSettings is one [gen.function.NAME] table of bist.toml.
type FunctionSettings struct {
	Skip    bool              `toml:"skip"`
	Require []string          `toml:"require"`
	Range   map[string]string `toml:"range"`
}

type genSettings struct {
	Function map[string]FunctionSettings `toml:"function"`
}

var genTable = settings.Register[genSettings]("gen")

// Stated gives access to what the user has said of legal inputs.
type Stated struct {
	Context  context.Context
	Settings *settings.Settings
	Scratch  string
}

// rules is what the user has said of one function.
type rules struct {
	skip       bool
	conditions []string
	ranges     map[string][2]*big.Float
	constants  []*big.Float // those in the conditions
}

var (
	ruleComment = regexp.MustCompile(`^bist:(require|range|skip)\b\s*(.*)$`)
	rangeText   = regexp.MustCompile(`^\s*(\w+)\s+(.+?)\s*\.\.\s*(.+?)\s*$`)
	numberText  = regexp.MustCompile(`-?\b(0[xX][0-9a-fA-F]+|\d+(\.\d+)?([eE][-+]?\d+)?)`)
)

func (u *Unit) readRules(stated *Stated) {
	u.rules = map[*syntax.Function]*rules{}
	for _, f := range u.Functions {
		table := genTable.Of(stated.Settings).Function[f.Symbol.Name]
		r := &rules{skip: table.Skip, ranges: map[string][2]*big.Float{}}
		u.rules[f] = r
		add := func(place, kind, text string) {
			if err := u.addRule(f, stated, kind, text); err != nil {
				u.Problems = append(u.Problems, fmt.Errorf("%s: %s of %s: %w", place, kind, f.Symbol.Name, err))
			}
		}
		for _, condition := range table.Require {
			add(stated.Settings.Path, "require", condition)
		}
		for name, bounds := range table.Range {
			add(stated.Settings.Path, "range", name+" "+bounds)
		}
		file := u.FileOf(f.Body.First)
		for _, comment := range file.Comments {
			match := ruleComment.FindStringSubmatch(strings.TrimSpace(comment.Text))
			if match != nil && int(u.Tokens[f.First].Line) <= comment.Subject && comment.Subject <= int(u.Tokens[f.Last].Line) {
				add(fmt.Sprintf("%s:%d:%d", file.Name, comment.Line, comment.Column), match[1], match[2])
			}
		}
	}
}

func (u *Unit) addRule(f *syntax.Function, stated *Stated, kind, text string) (err error) {
	r := u.rules[f]
	if kind == "skip" {
		r.skip = true
		return nil
	}
	if kind == "require" {
		if text, err = u.expand(stated, f, text); err != nil {
			return err
		}
		r.conditions = append(r.conditions, text)
		for _, number := range numberText.FindAllString(text, -1) {
			r.constants = append(r.constants, parseNumber(number))
		}
		return nil
	}
	match := rangeText.FindStringSubmatch(text)
	if match == nil {
		return fmt.Errorf("%q is not of the form NAME LOW..HIGH", text)
	}
	if !slices.ContainsFunc(f.Params, func(p *syntax.Symbol) bool { return p.Name == match[1] }) {
		return fmt.Errorf("there is no parameter '%s'", match[1])
	}
	var bounds [2]*big.Float
	for i, bound := range match[2:] {
		if bounds[i] = parseNumber(bound); bounds[i] == nil {
			if bound, err = u.expand(stated, f, bound); err != nil {
				return err
			}
			bounds[i] = parseNumber(strings.Trim(bound, "() "))
		}
		if bounds[i] == nil {
			return fmt.Errorf("the bound %q is not a number; use require for expressions", bound)
		}
	}
	if bounds[0].Cmp(bounds[1]) > 0 {
		return fmt.Errorf("the range %s..%s is empty", match[2], match[3])
	}
	r.ranges[match[1]] = bounds
	return nil
}

func parseNumber(text string) *big.Float {
	number, _, _ := big.ParseFloat(strings.TrimRight(text, "uUlL"), 0, 80, big.ToNearestEven)
	return number
}

// expand checks an expression in a function's parameters, and applies the source's macros to it.
func (u *Unit) expand(stated *Stated, f *syntax.Function, text string) (string, error) {
	const mark = "bist_condition_is"
	var parameters []string
	for _, p := range f.Params {
		parameters = append(parameters, p.Type.Declare(p.Name))
	}
	source := preproc.Source{Dir: u.Source.Dir, Compiler: u.Source.Compiler, Flags: u.Source.Flags}
	source.Path = filepath.Join(stated.Scratch, fmt.Sprintf("condition%d.c", u.Number))
	code := fmt.Sprintf("#include \"%s\"\nint bist_condition(%s) { int %s = !!(\n#line 1 \"the condition\"\n%s\n); return 0; }\n",
		u.Path(), strings.Join(parameters, ", "), mark, text)
	if err := os.WriteFile(source.Path, []byte(code), 0o666); err != nil {
		return "", err
	}
	if _, err := source.Run(stated.Context, "-fsyntax-only", "-w"); err != nil {
		_, message, _ := strings.Cut(err.Error(), "error: ")
		message, _, _ = strings.Cut(message, "\n")
		return "", fmt.Errorf("%q does not compile: %s", text, message)
	}
	expanded, err := source.Run(stated.Context, "-E", "-P", "-w")
	_, expanded, _ = strings.Cut(expanded, mark+" = !!(")
	return strings.Join(strings.Split(strings.TrimSpace(expanded[:max(0, strings.LastIndex(expanded, "); return"))]), "\n"), " "), err
}

// lastPrecondition returns the line of the last assert that only declarations and other asserts come before.
func (u *Unit) lastPrecondition(f *syntax.Function) (line int) {
	for _, s := range f.Body.List {
		if slices.ContainsFunc(u.Tokens[s.First:s.Last+1], func(t syntax.Token) bool { return t.Asserted }) && s.Kind == syntax.Expression {
			line = int(u.Tokens[s.Last].Line)
		} else if s.Kind != syntax.Declaration && s.Kind != syntax.Empty {
			break
		}
	}
	return line
}
