package mapping

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bist/protocol/expr"
)

// template is the layout of a message.
type template []piece

type pieceKind int

const (
	literal  pieceKind = iota
	field              // a field of the step, or else a value captured from an earlier reply
	anything           // one byte if format says so, or else any number
	counted            // a length, then what it counts
)

type piece struct {
	kind   pieceKind
	bytes  []byte
	name   string
	format format
	binary bool // a number without a format takes its declared width, not decimal digits
	inner  template
	bias   int // what a length counts besides inner
}

// format is how a number is written in binary. The zero value is none.
type format struct {
	size           int
	signed, little bool
	varint         bool // seven bits a byte, lowest first, as in MQTT and Protocol Buffers
}

const (
	formatSyntax      = `[ui](?:8|16|24|32|48|64)(?:le|be)?|varint`
	placeholderSyntax = `\{(` + expr.Identifier + `)(?::(\w+))?\}`
)

var (
	formatPattern = regexp.MustCompile(`^(?:` + formatSyntax + `)$`)
	textToken     = regexp.MustCompile(`(?s)^(?:` + placeholderSyntax + `|\{\*\}|\{\{|\{|[^{]+)`)
	hexToken      = regexp.MustCompile(`^(?:` + placeholderSyntax + `|(` + formatSyntax + `)(?:\+(\d+))?\(|\)|\?\?|\*|'[^']*'|(?:0x)?([[:xdigit:]]{2})|\s+|#[^\n]*)`)
)

func parseFormat(name string) (format, error) {
	switch {
	case name == "" || name == "varint":
		return format{varint: name != ""}, nil
	case !formatPattern.MatchString(name):
		return format{}, fmt.Errorf("%s is not a format such as u8, u16, i32le or varint", name)
	}
	bits, _ := strconv.Atoi(strings.TrimRight(name[1:], "lbe"))
	return format{size: bits / 8, signed: name[0] == 'i', little: strings.HasSuffix(name, "le")}, nil
}

func parseText(text string) (t template, err error) {
	for text != "" && err == nil {
		match := textToken.FindStringSubmatch(text)
		p := piece{bytes: []byte(match[0])}
		switch text = text[len(match[0]):]; {
		case match[1] != "":
			p = piece{kind: field, name: match[1]}
			p.format, err = parseFormat(match[2])
		case match[0] == "{*}":
			p = piece{kind: anything}
		case match[0] == "{{":
			p.bytes = p.bytes[:1]
		}
		t = append(t, p)
	}
	return t, err
}

func parseHex(text string) (template, error) {
	open := []piece{{}}
	for text != "" {
		match := hexToken.FindStringSubmatch(text)
		if match == nil || match[0] == ")" && len(open) == 1 {
			return nil, fmt.Errorf("hex cannot be read from %.12q on", text)
		}
		text = text[len(match[0]):]
		f, err := parseFormat(cmp.Or(match[2], match[3]))
		if err != nil {
			return nil, err
		}
		var p piece
		switch token := match[0]; {
		case match[1] != "":
			p = piece{kind: field, name: match[1], format: f, binary: true}
		case match[3] != "":
			bias, _ := strconv.Atoi(match[4])
			open = append(open, piece{kind: counted, format: f, bias: bias})
			continue
		case token == ")":
			p, open = open[len(open)-1], open[:len(open)-1]
		case token == "??":
			p = piece{kind: anything, format: format{size: 1}}
		case token == "*":
			p = piece{kind: anything}
		case token[0] == '\'':
			p.bytes = []byte(token[1 : len(token)-1])
		case match[5] != "":
			p.bytes, _ = hex.DecodeString(match[5])
		default:
			continue
		}
		open[len(open)-1].inner = append(open[len(open)-1].inner, p)
	}
	if len(open) > 1 {
		return nil, errors.New(`a length's "(" is never closed`)
	}
	return open[0].inner, nil
}

func (t template) uses(wanted func(piece) bool) bool {
	return slices.ContainsFunc(t, func(p piece) bool { return wanted(p) || p.inner.uses(wanted) })
}
