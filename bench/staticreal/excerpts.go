package main

import (
	"bytes"
	"context"
	"regexp"
	"slices"

	"bist/bench/must"
	"bist/preproc"
	"bist/preproc/syntax"
)

func (c *copyOf) load(source string) *syntax.Unit {
	return must.Have(preproc.Load(context.Background(), preproc.Source{Path: source, Dir: c.original, Compiler: []string{"gcc"}, Flags: c.flags}))
}

// ownFunctions leaves out those of headers.
func ownFunctions(unit *syntax.Unit) []*syntax.Function {
	return slices.DeleteFunc(slices.Clone(unit.Functions), func(f *syntax.Function) bool { return unit.FileOf(f.Last) != unit.Files[0] })
}

// body is a function's, in an outline of its file.
type body struct {
	name      string
	open, end int32 // in bytes
	mentions  []string
}

func outline(unit *syntax.Unit) (bodies []body) {
	for _, f := range ownFunctions(unit) {
		first, last := unit.Tokens[f.Body.First], unit.Tokens[f.Last]
		// An old-style definition makes no declaration without its body.
		if first.Expanded || last.Expanded || first.End == 0 || last.End == 0 || unit.Tokens[f.Body.First-1].Text == ";" {
			continue
		}
		b := body{name: f.Symbol.Name, open: first.Offset, end: last.End}
		for _, token := range unit.Tokens[f.Body.First:f.Last] {
			if token.Symbol != nil && token.Symbol.Definition != nil {
				b.mentions = append(b.mentions, token.Text)
			}
		}
		bodies = append(bodies, b)
	}
	return bodies
}

// neighbours returns a function with its callees and its first few callers.
func neighbours(bodies []body, name string) []string {
	names, callers := []string{name}, 3
	for _, b := range bodies {
		if b.name == name {
			names = append(names, b.mentions...)
		} else if callers > 0 && slices.Contains(b.mentions, name) {
			names, callers = append(names, b.name), callers-1
		}
	}
	return names
}

var (
	commentOrLiteral = regexp.MustCompile(`(?s)/\*.*?\*/|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'`)
	directive        = regexp.MustCompile(`(?m)^[ \t]*#(\\\n|.)*`)
)

func blank(text []byte) {
	for i := range text {
		if text[i] != '\n' {
			text[i] = ' '
		}
	}
}

// hollowed returns a text in which each body has become a semicolon. Every other byte keeps its place, directives too.
func hollowed(text []byte, bodies []body) []byte {
	text = slices.Clone(text)
	for _, b := range bodies {
		inside, at := text[b.open:b.end], 0
		if bytes.ContainsRune(inside, '#') {
			for _, match := range commentOrLiteral.FindAll(inside, -1) {
				if match[0] == '/' {
					blank(match)
				}
			}
			for _, kept := range directive.FindAllIndex(inside, -1) {
				blank(inside[at:kept[0]])
				at = kept[1]
			}
		}
		blank(inside[at:])
		inside[0] = ';'
	}
	return text
}

// excerpt returns a file with some faults, in which only the named functions have bodies.
func (c *copyOf) excerpt(file string, bodies []body, names []string, faults []deletion) []byte {
	others := slices.DeleteFunc(slices.Clone(bodies), func(b body) bool { return slices.Contains(names, b.name) })
	return hollowed(c.without(file, faults), others)
}
