package templates

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// cToken matches a token of C, roughly: enough to tell names from everything else.
var cToken = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.\.\.|(?:\.|->)[A-Za-z_]\w*|\w+|\S`)

func isName(token string) bool {
	first := token[0]
	return first == '_' || 'a' <= first && first <= 'z' || 'A' <= first && first <= 'Z'
}

// renameIdentifiers maps each name in C text, but for those of members.
func renameIdentifiers(text string, rename func(string) string) string {
	return cToken.ReplaceAllStringFunc(text, func(token string) string {
		if isName(token) {
			return rename(token)
		}
		return token
	})
}

var (
	qualifiers   = []string{"const", "volatile", "restrict", "__restrict"}
	typeKeywords = []string{"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool"}
)

// parsePrototype fills in the result and the parameters. The types are only split off, not understood, so that they
// can be any that the project declares.
func (e *Entry) parsePrototype() error {
	tokens := cToken.FindAllString(strings.TrimRight(e.Prototype, "; \t\r\n"), -1)
	name := slices.Index(tokens, e.Name)
	if name < 1 || name+2 >= len(tokens) || tokens[name+1] != "(" || tokens[len(tokens)-1] != ")" ||
		slices.Contains(tokens[:name], "(") {
		return fmt.Errorf("the prototype must have the form \"TYPE %s(TYPE name, ...)\"", e.Name)
	}
	e.Result = spell(slices.DeleteFunc(slices.Clone(tokens[:name]), func(token string) bool {
		return token == "extern" || token == "static" || token == "inline"
	}))
	list := tokens[name+2 : len(tokens)-1]
	if len(list) == 0 || slices.Equal(list, []string{"void"}) {
		return nil
	}
	for _, declaration := range splitAtCommas(list) {
		if e.Variadic {
			return errors.New("... must come last in the prototype")
		}
		if slices.Equal(declaration, []string{"..."}) && len(e.Parameters) > 0 {
			e.Variadic = true
			continue
		}
		parameter, ok := parseParameter(declaration)
		if _, err := e.parameter(parameter.Name); !ok || err == nil {
			return fmt.Errorf("parameter %d of the prototype needs a type and a name of its own", len(e.Parameters)+1)
		}
		e.Parameters = append(e.Parameters, parameter)
	}
	return nil
}

func splitAtCommas(tokens []string) [][]string {
	var parts [][]string
	depth, start := 0, 0
	for i, token := range tokens {
		switch {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case token == "," && depth == 0:
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	return append(parts, tokens[start:])
}

// parseParameter finds the name before the first ) or [, as in "int (*order)(int)" and "int a[]", or else at the end.
func parseParameter(tokens []string) (Parameter, bool) {
	end := slices.IndexFunc(tokens, func(token string) bool { return token == ")" || token == "[" })
	if end < 0 {
		end = len(tokens)
	}
	if end < 2 {
		return Parameter{}, false
	}
	name := tokens[end-1]
	if !isName(name) || slices.Contains(typeKeywords, name) || slices.Contains(qualifiers, name) {
		return Parameter{}, false
	}
	return Parameter{
		Name:        name,
		Type:        spell(slices.Concat(tokens[:end-1], tokens[end:])),
		Pointer:     slices.Contains(tokens, "*") || slices.Contains(tokens, "["),
		declaration: tokens,
	}, true
}

var tightener = strings.NewReplacer("* ", "*", "( ", "(", " )", ")", " ,", ",")

func spell(tokens []string) string { return tightener.Replace(strings.Join(tokens, " ")) }

func (e *Entry) parameter(name string) (Index, error) {
	i := slices.IndexFunc(e.Parameters, func(p Parameter) bool { return p.Name == name })
	if i < 0 {
		return None, fmt.Errorf("there is no parameter %q", name)
	}
	return Index(i), nil
}
