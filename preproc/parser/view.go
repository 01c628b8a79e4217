package parser

import (
	"strconv"
	"strings"

	"bist/preproc/scan"
	"bist/preproc/syntax"
)

// viewToken is one token of what the parser is shown. It stands for the unit's tokens first to last.
type viewToken struct {
	text        string
	first, last int32
	name        int32 // the number of an identifier, from 1
}

// attribute is one attribute that the view leaves out.
type attribute struct {
	token int // the first token of the list that holds it
	name  string
	args  []syntax.Token
}

// view is a unit reduced to the plain C that the parser knows. Only the grammar matters in it: the lowering reads
// names, constants and type words from the real tokens.
//
//	[[maybe_unused]] constexpr _BitInt(7) größe = 1'000;    is shown as    const int n1 = 0;
type view struct {
	dialect
	unit       *syntax.Unit
	tokens     []viewToken
	hidden     []bool // by the unit's token
	attributes []attribute
	names      map[string]int32
	shownNames []string
}

func newView(unit *syntax.Unit, d dialect) *view {
	v := &view{
		dialect: d, unit: unit, tokens: make([]viewToken, 0, len(unit.Tokens)), hidden: make([]bool, len(unit.Tokens)),
		names: map[string]int32{}, shownNames: []string{""},
	}
	v.show(0, len(unit.Tokens))
	return v
}

// text returns a token's text, or nothing past either end.
func (v *view) text(i int) string {
	if i < 0 || i >= len(v.unit.Tokens) {
		return ""
	}
	return v.unit.Tokens[i].Text
}

// keyword returns the plain spelling of the token if it is a keyword.
func (v *view) keyword(i int) string { return v.keywords[v.text(i)] }

// closing returns the bracket that closes the one at open, or the last token.
func (v *view) closing(open int) int {
	depth := 0
	for i := open; i < len(v.unit.Tokens); i++ {
		if depth += scan.Nesting(v.text(i)); depth <= 0 {
			return i
		}
	}
	return len(v.unit.Tokens) - 1
}

// comma returns the first comma of the list that opens at open, or the list's end.
func (v *view) comma(open int) int {
	end := v.closing(open)
	for i := open + 1; i < end; i = v.closing(i) + 1 {
		if v.text(i) == "," {
			return i
		}
	}
	return end
}

// emit shows some space-separated tokens in place of the unit's tokens first to last, and returns last+1.
func (v *view) emit(text string, first, last int) int {
	for word := range strings.SplitSeq(text, " ") {
		v.tokens = append(v.tokens, viewToken{text: word, first: int32(first), last: int32(last)})
	}
	return last + 1
}

func (v *view) hide(first, last int) int {
	for i := first; i <= last; i++ {
		v.hidden[i] = true
	}
	return last + 1
}

func (v *view) show(start, end int) {
	for i := start; i < end; {
		switch t := &v.unit.Tokens[i]; t.Kind {
		case syntax.Word:
			i = v.showWord(i)
		case syntax.Number, syntax.CharLiteral:
			i = v.emit("0", i, i)
		case syntax.StringLiteral:
			last := i
			for last+1 < end && v.unit.Tokens[last+1].Kind == syntax.StringLiteral {
				last++
			}
			i = v.emit(`""`, i, last)
		case syntax.Directive:
			if strings.HasPrefix(t.Text, "#embed") {
				i = v.emit("0", i, i)
			} else {
				i = v.hide(i, i)
			}
		default:
			i = v.showPunctuator(i)
		}
	}
}

func (v *view) showPunctuator(i int) int {
	text := v.text(i)
	switch {
	case text == "[" && v.text(i+1) == "[":
		return v.hideAttributes(i, i+1)
	case text == "..." && v.text(i-1) == "(", text == "*" && v.text(i-1) == "[" && v.text(i+1) == "]":
		return v.hide(i, i)
	case text == "(" && v.isStaticLiteral(i):
		return v.emit("0", i, v.closing(v.closing(i)+1))
	case text == "}" && len(v.tokens) > 0 && v.tokens[len(v.tokens)-1].text == ":":
		v.emit(";", i, i-1)
	}
	v.tokens = append(v.tokens, viewToken{text: text, first: int32(i), last: int32(i)})
	if last := v.tableEnd(i); last-i > longestTable {
		return v.emit("0", i+1, last)
	}
	return i + 1
}

// isStaticLiteral reports whether a parenthesis opens a compound literal such as (static const int[]){1, 2}.
func (v *view) isStaticLiteral(open int) bool {
	for i := open + 1; v.c23 && v.keyword(i) != "" && v.text(open-1) != "for"; i++ {
		if v.keyword(i) == "static" || v.keyword(i) == "_Thread_local" {
			return v.text(v.closing(open)+1) == "{"
		}
	}
	return false
}

// longestTable is the most tokens of a list of plain numbers that the parser is shown; it needs 800 bytes for each.
const longestTable = 4096

// tableEnd returns the last token of the list of plain numbers that follows a brace.
func (v *view) tableEnd(open int) int {
	last := open
	for i := open + 1; v.text(open) == "{" && i+2 < len(v.unit.Tokens); i += 2 {
		if v.text(i) == "-" {
			i++
		}
		if kind, next := v.unit.Tokens[i].Kind, v.text(i+1); kind != syntax.Number && kind != syntax.CharLiteral || next != "," && next != "}" {
			break
		}
		if last = i; v.text(i+1) == "}" {
			break
		}
	}
	return last
}

func (v *view) showWord(i int) int {
	switch keyword := v.keyword(i); keyword {
	case "":
		return v.showName(i)
	case "__extension__", "__restrict__", "_Nonnull":
		return v.hide(i, i)
	case "__attribute__":
		return v.hideAttributes(i, i+2)
	case "_Alignas":
		end := v.closing(i + 1)
		v.attributes = append(v.attributes, attribute{i, "aligned", v.unit.Tokens[min(i+2, end):end]})
		return v.hide(i, end)
	case "_Static_assert":
		return v.hide(i, min(v.closing(i+1)+1, len(v.hidden)-1))
	case "__asm__":
		open := i + 1
		for v.keyword(open) != "" {
			open++
		}
		return v.emit(`__asm__ ( "" )`, i, v.closing(open))
	case "_BitInt":
		return v.emit("int", i, v.closing(i+1))
	case opaqueKeyword, "__auto_type", "__int128", "__uint128_t":
		return v.emit("int", i, i)
	case "enum":
		if v.text(i+2) != ":" || v.isFixedType(i+3) {
			return v.emit(keyword, i, i)
		}
		// The colon is that of a bit-field or of _Generic.
		v.emit("__typeof__ ( enum", i, i)
		v.showName(i + 1)
		return v.emit(")", i+1, i+1)
	case "_Countof":
		return v.emit("sizeof", i, i)
	case "constexpr":
		return v.emit("const", i, i)
	case "nullptr", "true", "false":
		return v.emit("0", i, i)
	case "__typeof__", "__typeof_unqual__":
		v.emit("__typeof__", i, i)
		if first := v.keyword(i + 2); first == "const" || first == "volatile" || first == "_Atomic" {
			end := v.closing(i + 1)
			v.emit("(", i+1, i+1)
			v.showTypeAsValue(i+2, end)
			return v.emit(")", end, end)
		}
		return i + 1
	default:
		return v.emit(keyword, i, i)
	}
}

// isFixedType reports whether what follows the colon after an enumeration's tag is its underlying type.
func (v *view) isFixedType(i int) bool {
	switch v.keyword(i) {
	case "":
		return v.text(i) != "" && v.unit.Tokens[i].Kind == syntax.Word && (v.text(i+1) == "{" || v.text(i+1) == ";" && v.c23)
	case "sizeof", "_Alignof", "_Generic", "__extension__", "true", "false", "nullptr":
		return false
	}
	return true
}

// showTypeAsValue shows the type name in tokens start to end-1 as a compound literal, which any operand can be.
func (v *view) showTypeAsValue(start, end int) {
	v.emit("(", start, start)
	v.show(start, end)
	v.emit(") { 0 }", end-1, end-1)
}

func (v *view) showName(i int) int {
	text := v.text(i)
	number, known := v.names[text]
	if !known {
		number = int32(len(v.shownNames))
		v.names[text] = number
		v.shownNames = append(v.shownNames, "n"+strconv.Itoa(int(number)))
	}
	v.tokens = append(v.tokens, viewToken{text: v.shownNames[number], first: int32(i), last: int32(i), name: number})
	if strings.HasPrefix(text, "__builtin_") && v.text(i+1) == "(" {
		return v.showBuiltinArguments(text, i+1)
	}
	return i + 1
}

// showBuiltinArguments serves the builtins that take a type where a function takes a value.
func (v *view) showBuiltinArguments(name string, open int) int {
	first, between, second := v.show, ",", v.show
	switch name {
	case "__builtin_va_arg", "__builtin_convertvector":
		second = v.showTypeAsValue
	case "__builtin_types_compatible_p":
		first, second = v.showTypeAsValue, v.showTypeAsValue
	case "__builtin_offsetof":
		first, between = v.showTypeAsValue, "."
	case "__builtin_bit_cast":
		first = v.showTypeAsValue
	case "__builtin_has_attribute":
		return v.emit("( )", open, v.closing(open))
	default:
		return open
	}
	comma, end := v.comma(open), v.closing(open)
	v.emit("(", open, open)
	first(open+1, comma)
	v.emit(between, comma, comma)
	second(comma+1, end)
	return v.emit(")", end, end)
}

// hideAttributes hides __attribute__((...)) or [[...]], whose inner bracket is at open, and notes what it holds.
func (v *view) hideAttributes(first, open int) int {
	end := v.closing(open)
	for i := open + 1; i < end; i++ {
		if v.unit.Tokens[i].Kind != syntax.Word || v.text(i+1) == "::" {
			continue
		}
		a := attribute{token: first, name: strings.ToLower(strings.Trim(v.text(i), "_"))}
		if v.text(i+1) == "(" {
			last := v.closing(i + 1)
			a.args, i = v.unit.Tokens[min(i+2, last):last], last
		}
		v.attributes = append(v.attributes, a)
	}
	return v.hide(first, min(end+1, len(v.hidden)-1))
}
