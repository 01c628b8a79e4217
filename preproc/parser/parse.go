// Package parser builds a unit's tree from its tokens. It is the one package that knows modernc.org/cc/v4.
//
// The parser is shown a view of the tokens (view.go), without the system declarations that nothing uses (items.go).
// Its parse tree is then lowered to package syntax, with types and constants worked out on the way. cc's own type
// checker is not used: it gives up on a whole file after one error, and takes unknown builtins for int.
package parser

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"bist/preproc/cflags"
	"bist/preproc/syntax"
)

const (
	viewName = "view"
	// cc insists on this declaration.
	viewOpening = "int __predefined_declarator;\n"
	// mostUnreadable bounds the parses of a file that is not C at all.
	mostUnreadable = 200
)

// Parse fills in a unit that has its tokens. It reports doubt if it met something that a compiler may reject.
func Parse(unit *syntax.Unit, flags []string) (doubtful bool, err error) {
	v := newView(unit, newDialect(unit, cflags.Parse(flags)))
	unit.Target = newTarget(unit)
	items := v.split()
	unit.Spares = v.spares(items, v.choose(items))
	v.leaveOutRigid(items)
	for range mostUnreadable {
		text, shown := render(items)
		tree, failure := parseView(text)
		if tree != nil {
			l := newLowering(v, shown)
			l.translationUnit(tree.TranslationUnit)
			return doubtful || l.doubtful, nil
		}
		doubtful = true
		if !v.leaveOut(items, shown.atLine(text, failure)) {
			break
		}
	}
	return true, fmt.Errorf("%s: too much of this file is C that bist cannot read", unit.Files[0].Name)
}

// shownTokens finds the view's token from a place in the rendered text.
type shownTokens struct {
	tokens   []viewToken
	byOffset []int32
}

func render(items []*item) (string, shownTokens) {
	var text strings.Builder
	var shown shownTokens
	text.WriteString(viewOpening)
	parts := make([][]viewToken, len(items))
	for i, it := range items {
		parts[i] = it.shownTokens()
	}
	shown.tokens = slices.Concat(parts...)
	text.Grow(4 * len(shown.tokens))
	shown.byOffset = make([]int32, len(viewOpening), len(viewOpening)+5*len(shown.tokens))
	for i, t := range shown.tokens {
		text.WriteString(t.text)
		// The parser's preprocessor takes as long over a space as over a token.
		if t.text == ";" && i%8 == 0 {
			text.WriteByte('\n')
		} else if i+1 < len(shown.tokens) && mayJoin(t.text, shown.tokens[i+1].text) {
			text.WriteByte(' ')
		}
		for len(shown.byOffset) < text.Len() {
			shown.byOffset = append(shown.byOffset, int32(i))
		}
	}
	text.WriteByte('\n')
	return text.String(), shown
}

// mayJoin reports whether two tokens need a space between them.
func mayJoin(left, right string) bool {
	const apart = "()[]{},;"
	isWord := func(c byte) bool { return c == '_' || c == '0' || c == '"' || 'a' <= c && c <= 'z' }
	a, b := left[0], right[0]
	return strings.IndexByte(apart, a) < 0 && strings.IndexByte(apart, b) < 0 && (isWord(a) == isWord(b) || a == '0' || b == '0')
}

var failurePlace = regexp.MustCompile(viewName + `:(\d+):(\d+)`)

// atLine returns the unit's token at the first place that the parser's message names, or -1.
func (s shownTokens) atLine(text, message string) int {
	place := failurePlace.FindStringSubmatch(message)
	if place == nil || len(s.tokens) == 0 {
		return -1
	}
	line, _ := strconv.Atoi(place[1])
	offset, _ := strconv.Atoi(place[2])
	for _, before := range strings.SplitAfter(text, "\n")[:line-1] {
		offset += len(before)
	}
	return int(s.tokens[s.byOffset[min(offset, len(s.byOffset))-1]].first)
}

func parseView(text string) (tree *cc.AST, failure string) {
	defer func() {
		if r := recover(); r != nil {
			tree, failure = nil, fmt.Sprint(r)
		}
	}()
	// The ABI has no bearing on the grammar.
	abi, _ := cc.NewABI("linux", "amd64")
	tree, err := cc.Parse(&cc.Config{ABI: abi}, []cc.Source{{Name: viewName, Value: text}})
	if err != nil {
		return nil, err.Error()
	}
	return tree, ""
}

// leaveOut shows less of the item at which parsing failed: first a function's body goes, then all of it.
func (v *view) leaveOut(items []*item, token int) bool {
	if token < 0 {
		return v.leaveOutFirstBad(items)
	}
	i := sort.Search(len(items)-1, func(i int) bool { return items[i].span().Last >= token })
	if items[i].shown == nothing {
		return v.leaveOutFirstBad(items)
	}
	v.reduce(items[i], token, "bist cannot read the code at '"+v.text(token)+"'")
	return true
}

// leaveOutFirstBad finds the item to blame by bisection, for when the parser names no place.
func (v *view) leaveOutFirstBad(items []*item) bool {
	i := sort.Search(len(items), func(i int) bool {
		text, _ := render(items[:i+1])
		tree, _ := parseView(text)
		return tree == nil
	})
	if i < len(items) {
		v.reduce(items[i], items[i].span().First, "bist cannot read this code")
	}
	return i < len(items)
}

func (v *view) reduce(it *item, token int, reason string) {
	if it.shown == whole {
		v.unit.Unreadable = append(v.unit.Unreadable,
			syntax.Unreadable{Span: it.span(), Function: v.functionName(it), Token: token, Reason: reason})
	}
	if it.shown == whole && it.body > 0 {
		it.shown = headOnly
	} else {
		it.shown = nothing
	}
}

// narrowsTarget matches the options under which gcc refuses to inline the checks' own functions.
var narrowsTarget = regexp.MustCompile(`[",](no-|general-regs-only)`)

// leaveOutRigid leaves out the functions whose form the compiler or the loader fixes.
func (v *view) leaveOutRigid(items []*item) {
	leave := func(token int, reason string) {
		i := sort.Search(len(items), func(i int) bool { return items[i].span().Last >= token })
		if i < len(items) && items[i].shown == whole && items[i].body > 0 {
			v.reduce(items[i], max(token, items[i].span().First), reason)
		}
	}
	for i := 0; v.openMP && i < len(v.unit.Tokens); i++ {
		if t := &v.unit.Tokens[i]; t.Kind == syntax.Directive && strings.HasPrefix(t.Text, "#pragma omp") {
			leave(i, "an OpenMP directive fixes the form of its code")
		}
	}
	for _, a := range v.attributes {
		switch a.name {
		case "naked", "musttail":
			leave(a.token, "the attribute "+a.name+" leaves no room for checks")
		case "target":
			if slices.ContainsFunc(a.args, func(t syntax.Token) bool { return narrowsTarget.MatchString(t.Text) }) {
				leave(a.token, "its target attribute rules out code that the checks need")
			}
		case "ifunc":
			for _, it := range items {
				if it.body > 0 && len(a.args) == 1 && a.args[0].Text == strconv.Quote(v.functionName(it)) {
					leave(it.span().First, "it resolves an ifunc, before the runtime is loaded")
				}
			}
		}
	}
}
