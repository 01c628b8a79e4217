package mapping

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"bist/internal/boundary"
	"bist/protocol/model"
	"bist/protocol/suite"
)

// Captures holds the parts of earlier replies that templates named.
type Captures map[string][]byte

// Send is what an input does.
type Send struct {
	Connection  string
	Data        []byte // nil if it sends nothing
	Open, Close bool   // before and after the data
}

// Unwritable says why a step cannot be put into bytes, so that its test must be skipped.
type Unwritable struct{ Reason, Subject string }

func (u *Unwritable) Error() string { return u.Reason + ": " + u.Subject }

// ErrNotCaptured ends the error for a placeholder that has no value.
var ErrNotCaptured = errors.New("is not one of its fields, and which no reply has given yet")

// Writable returns the reason why some step cannot be put into bytes, whatever the replies before it may be.
func (m *Mapping) Writable(steps []*suite.Step) error {
	for _, step := range steps {
		if _, err := m.Input(step, nil); err != nil {
			return err
		}
	}
	return nil
}

func unwritable(f suite.Field, why string) error {
	return &Unwritable{why, fmt.Sprintf("%s=%.20s", f.Name, f.Value())}
}

// Input turns a step's input into bytes.
func (m *Mapping) Input(step *suite.Step, captures Captures) (Send, error) {
	name := step.Input.Name + step.Conditions()
	e := m.inputs[name]
	switch {
	case e != nil:
	case step.Given != nil:
		return Send{}, &Unwritable{"the mapping has no input for a condition", strconv.Quote(name)}
	case name == model.Silence:
		return Send{Connection: m.Connections()[0]}, nil
	default:
		e = &inputEntry{Form: m.usualForm(step.Input)}
		e.Connection = m.Connections()[0]
	}
	send := Send{Connection: e.Connection, Open: e.Open || m.Reopen && e.hasBytes(), Close: e.Close}
	for _, f := range step.Input.Fields {
		switch {
		case f.Kind == suite.Missing && slices.Contains(e.Skip, "missing"), f.Kind == suite.IllTyped && slices.Contains(e.Skip, "ill-typed"):
			return send, unwritable(f, "the mapping skips it")
		case f.Invalid && !e.template.uses(func(p piece) bool { return p.name == f.Name }):
			return send, unwritable(f, "the mapping has no place for an invalid field")
		}
	}
	if !e.hasBytes() {
		return send, nil
	}
	var err error
	if send.Data, err = e.template.encode([]byte{}, step.Input, captures); e.Line != nil {
		send.Data = append(send.Data, m.newline()...)
	}
	return send, err
}

func (m *Mapping) newline() string {
	switch {
	case m.Newline != nil:
		return *m.Newline
	case m.Framed:
		return ""
	}
	return "\n"
}

func (m *Mapping) usualForm(message suite.Message) Form {
	t := template{{bytes: []byte(message.Name)}}
	for _, f := range message.Fields {
		t = append(t, piece{bytes: []byte(" ")}, piece{kind: field, name: f.Name})
	}
	return Form{Line: &message.Name, template: t}
}

func fieldOf(message suite.Message, name string) (suite.Field, bool) {
	if i := slices.IndexFunc(message.Fields, func(f suite.Field) bool { return f.Name == name }); i >= 0 {
		return message.Fields[i], true
	}
	return suite.Field{}, false
}

func (t template) encode(out []byte, message suite.Message, captures Captures) (_ []byte, err error) {
	for _, p := range t {
		switch f, isField := fieldOf(message, p.name); {
		case p.kind == counted:
			out, err = p.encodeCounted(out, message, captures)
		case isField:
			out, err = p.encodeField(out, f)
		case p.kind == field && captures != nil && captures[p.name] == nil:
			err = fmt.Errorf("the mapping of %s uses {%s}, which %w", message.Name, p.name, ErrNotCaptured)
		default:
			out = append(append(out, p.bytes...), captures[p.name]...)
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (p piece) encodeCounted(out []byte, message suite.Message, captures Captures) ([]byte, error) {
	// A missing string takes its length with it.
	if len(p.inner) == 1 {
		if f, _ := fieldOf(message, p.inner[0].name); f.Kind == suite.Missing && f.Bits == 0 {
			return out, nil
		}
	}
	inner, err := p.inner.encode(nil, message, captures)
	if err != nil {
		return nil, err
	}
	out, fits := p.format.encode(out, big.NewInt(int64(len(inner)+p.bias)))
	if !fits {
		return nil, &Unwritable{"a length does not fit its bytes", message.Name}
	}
	return append(out, inner...), nil
}

func (p piece) encodeField(out []byte, f suite.Field) ([]byte, error) {
	form := p.format
	if form == (format{}) && p.binary {
		form = format{size: (f.Bits + 7) / 8, signed: f.Signed}
	}
	switch isBinary := form != (format{}); {
	case f.Kind == suite.Missing && f.MayBeEmpty:
		return nil, unwritable(f, "a missing string would look like a valid empty one")
	case f.Kind == suite.Missing:
		return out, nil
	case f.Kind == suite.Number && isBinary:
		if out, fits := form.encode(out, f.Number); fits {
			return out, nil
		}
		return nil, unwritable(f, "a number does not fit its bytes")
	case f.Kind == suite.Number && p.binary:
		return nil, fmt.Errorf("{%s} needs a format, as in {%[1]s:u16}", f.Name)
	case f.Kind == suite.Number:
		return f.Number.Append(out, 10), nil
	case f.Kind == suite.IllTyped && isBinary:
		return nil, unwritable(f, "a binary number cannot be ill-typed")
	case isBinary:
		return nil, fmt.Errorf("%s is a string, so it takes no format", f.Name)
	}
	return append(out, f.Text...), nil
}

func (f format) encode(out []byte, v *big.Int) (_ []byte, fits bool) {
	if f.varint {
		return binary.AppendUvarint(out, v.Uint64()), v.IsUint64()
	}
	if !boundary.IntType(8*f.size, f.signed).Contains(v) {
		return out, false
	}
	bytes := new(big.Int).And(v, boundary.IntType(8*f.size, false).Max).FillBytes(make([]byte, f.size))
	if f.little {
		slices.Reverse(bytes)
	}
	return append(out, bytes...), true
}
