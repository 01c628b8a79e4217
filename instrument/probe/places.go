package probe

import (
	"bytes"
	"strings"
	"unicode"

	"bist/preproc/syntax"
	"bist/runtime/rundata"
)

// The most of an expression's text that a map keeps. Expanded macros can run to pages.
const longestText = 160

// place returns the piece of the source that a span comes from.
func (p *planner) place(s syntax.Span) rundata.Place {
	tokens := p.unit.Tokens[s.First : s.Last+1]
	first := &tokens[0]
	var end int32
	var call *syntax.Token // the first macro call
	for i := range tokens {
		if t := &tokens[i]; t.File == tokens[0].File && t.End != 0 {
			if end = max(end, t.End); t.Offset < first.Offset {
				first = t
			}
			if call == nil && t.Expanded {
				call = t
			}
		}
	}
	place := rundata.Place{Line: int(first.Line), Column: int(first.Column), Text: p.unit.Spelling(s)}
	if first.End != 0 {
		place.Start, place.End = int(first.Offset), int(end)
		source := p.unit.Files[first.File].Text
		if call != nil && !sameText(source[first.Offset:end], place.Text) {
			name := source[call.Offset:call.End]
			place.Macro = string(name[:len(name)-len(bytes.TrimLeftFunc(name, isWordCharacter))])
		}
	}
	if len(place.Text) > longestText {
		place.Text = strings.ToValidUTF8(place.Text[:longestText], "") + "..."
	}
	return place
}

func isWordCharacter(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func sameText(source []byte, spelling string) bool {
	return string(bytes.Join(bytes.Fields(bytes.ReplaceAll(source, []byte("\\\n"), nil)), []byte(" "))) == spelling
}

// origin is a place in the source.
type origin struct {
	file         *rundata.File
	line, column int
}

// ordinal counts the earlier decisions and switches of this function at a place.
func (f *function) ordinal(file *rundata.File, place rundata.Place) int {
	at := origin{file, place.Line, place.Column}
	f.ordinals[at]++
	return f.ordinals[at] - 1
}
