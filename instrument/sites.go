package instrument

import (
	"fmt"
	"strconv"
	"strings"

	"bist/internal/cstring"
	"bist/internal/finding"
	"bist/preproc/syntax"
)

// check says what a site is for. The values are the runtime's enum bist_check.
type check byte

const (
	checkRead         check = 'r'
	checkWrite        check = 'w'
	checkUse          check = 'u'
	checkCopy         check = 'c'
	checkFetch        check = 'm'
	checkLent         check = 'k'
	checkStored       check = 's'
	checkNoise        check = 'S'
	checkCopied       check = 'g'
	checkExposure     check = 'E'
	checkNull         check = 'n'
	checkReach        check = 'x'
	checkLeap         check = 'l'
	checkBias         check = 'B'
	checkIndex        check = 'i'
	checkLength       check = 'L'
	checkBounds       check = 'b'
	checkVariable     check = 'v'
	checkOrigin       check = 'V'
	checkOverflow     check = 'o'
	checkWrap         check = 'W'
	checkDivisor      check = 'd'
	checkFloatDivisor check = 'D'
	checkShift        check = 'h'
	checkShifted      check = 'H'
	checkConversion   check = 'f'
	checkNarrowing    check = 'N'
	checkExpectation  check = 'e' // on bare metal only
	noCheck           check = '-' // a call or an object
)

// The traits of a site, as in the runtime's objects.h.
const (
	readsBool      = 'b'
	readsPointer   = 'p'
	readsNumber    = 'n'
	readsBits      = 'w'
	readsPunned    = 'u'
	traitPlain     = 'a'
	traitDiscarded = 'v'
	traitDirect    = 'd'
	noTrait        = '-'
)

const longestText = 96

// site describes a place in the user's code to the runtime.
type site struct {
	check        check
	trait        byte
	token        int
	function     *syntax.Function
	text, detail string
	related      string // another site
	args         []*syntax.Expr
}

// siteTable builds the unit's text of sites, whose format the runtime's sites.c gives.
type siteTable struct {
	unit     *syntax.Unit
	options  Options
	onFault  map[int]int // see probe.Plan
	heightOf func(*syntax.Function) int
	text     []byte
	strings  map[string]int
	off      map[ruleScope]uint64
	// known finds the sites that a macro's expansion repeats.
	known map[string]string
}

type ruleScope struct {
	file     int32
	function *syntax.Function
}

func newSiteTable(unit *syntax.Unit, options Options) *siteTable {
	return &siteTable{
		unit: unit, options: options, text: []byte(options.Probes.UnitID + "\x00" + options.Probes.DataDir + "\x00"),
		strings: map[string]int{}, off: map[ruleScope]uint64{}, known: map[string]string{},
	}
}

func (t *siteTable) intern(text string) int {
	offset, known := t.strings[text]
	if !known {
		offset = len(t.text)
		t.strings[text], t.text = offset, append(append(t.text, text...), 0)
	}
	return offset
}

func functionName(f *syntax.Function) string {
	if f == nil {
		return ""
	}
	return f.Symbol.Name
}

// rulesOff returns a bit for each rule that settings or comments turn off at a token.
func (t *siteTable) rulesOff(token int, f *syntax.Function) uint64 {
	file, scope := t.unit.FileOf(token), ruleScope{t.unit.Tokens[token].File, f}
	off, known := t.off[scope]
	if !known {
		for i, info := range finding.Rules {
			if t.options.Enabled == nil && info.Optional || t.options.Enabled != nil && !t.options.Enabled(info.Rule, file.Path, functionName(f)) {
				off |= 1 << i
			}
		}
		t.off[scope] = off
	}
	for i := 0; len(file.Comments) > 0 && i < len(finding.Rules); i++ {
		if t.unit.Silencer(finding.Rules[i].Rule, token, f) != nil {
			off |= 1 << i
		}
	}
	return off
}

var ruleBits = func() map[finding.Rule]uint64 {
	bits := map[finding.Rule]uint64{}
	for i, info := range finding.Rules {
		bits[info.Rule] = 1 << i
	}
	return bits
}()

func clipped(text string) string {
	if len(text) <= longestText {
		return text
	}
	return strings.ToValidUTF8(text[:longestText-3], "") + "..."
}

// add describes a site, and returns its offset in decimal.
func (t *siteTable) add(s site) string {
	file, token := t.unit.FileOf(s.token), &t.unit.Tokens[s.token]
	related, _ := strconv.Atoi(s.related)
	head := []byte{byte(s.check), s.trait, byte('0' + len(s.args))}
	for _, arg := range s.args {
		head = append(head, t.typeCode(arg)...)
	}
	flag, hasFlag := t.onFault[s.token]
	if hasFlag && s.check != noCheck {
		flag++
	} else {
		flag = 0
	}
	height := 0
	if s.function != nil && t.heightOf != nil {
		height = t.heightOf(s.function)
	}
	var rest []byte
	for _, number := range []int{
		int(token.Line), int(token.Column), t.intern(file.Name + "\x00" + file.Path), t.intern(functionName(s.function)),
		related, int(t.rulesOff(s.token, s.function)), flag, height,
	} {
		rest = strconv.AppendInt(append(rest, ' '), int64(number), 16)
	}
	rest = append(rest, "\x00"+clipped(s.text)+"\x00"+clipped(s.detail)+"\x00"...)
	for _, arg := range s.args {
		rest = append(rest, clipped(t.unit.Spelling(arg.Span))+"\x00"+clipped(t.unit.Target.Decayed(arg.Type).String())+"\x00"...)
	}
	key := string(head) + string(rest)
	if t.known[key] == "" {
		t.known[key] = strconv.Itoa(len(t.text))
		t.text = append(strconv.AppendInt(append(t.text, head...), int64(len(t.text)), 16), rest...)
	}
	return t.known[key]
}

// typeCode describes an argument as the runtime's struct bist_argument does.
func (t *siteTable) typeCode(arg *syntax.Expr) []byte {
	passed, target := t.unit.Target.Promoted(arg), syntax.OpaqueType
	if passed.Kind == syntax.Float && passed.Size < t.unit.Target.Double.Size {
		passed = t.unit.Target.Double
	}
	if passed.Kind == syntax.Pointer {
		target = passed.Elem.Innermost()
	}
	size := func(of *syntax.Type) byte { return byte(of.Size * syntax.Truth(of.Size > 0 && of.Size < 256)) }
	return []byte{kindCode(passed), kindCode(target), size(passed), size(target)}
}

func kindCode(t *syntax.Type) byte {
	switch {
	case t.IsInteger() && t.Signed:
		return 'i'
	case t.IsInteger():
		return 'u'
	case t.Kind == syntax.Float:
		return 'f'
	case t.Kind == syntax.Pointer:
		return 'p'
	case t.Kind == syntax.Void:
		return 'v'
	case t.IsRecord():
		return 'r'
	}
	return '?'
}

// definition returns the C that defines the text. Assembly names it, so it is global, but only within its module.
func (t *siteTable) definition() string {
	const lineBytes = 2048
	var c strings.Builder
	fmt.Fprintf(&c, "#define BIST_SITES bist_sites_%[1]s\n#define BIST_SITES_NAME \"bist_sites_%[1]s\"\n", t.options.Probes.UnitID)
	c.WriteString(`const char BIST_SITES[] __attribute__((weak, used, visibility("hidden"))) =`)
	for i := 0; i < len(t.text); i += lineBytes {
		c.WriteString("\n" + cstring.Quote(string(t.text[i:min(len(t.text), i+lineBytes)])))
	}
	return c.String() + ";\n"
}
