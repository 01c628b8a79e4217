// Package mapping turns a model's symbols and fields into bytes, and recognises the bytes that come back.
//
// A symbol that the mapping file does not list is one line of text: its name, then its fields, with spaces between.
package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/BurntSushi/toml"

	"bist/protocol/model"
	"bist/protocol/suite"
)

// Settings are the keys at the top of a mapping file.
type Settings struct {
	Version   int
	Timeout   Duration // how long an expected reply may take
	Quiet     Duration // how long nothing must come, to count as silence
	Reset     string   // "restart" or "reconnect"
	Newline   *string
	Separator string   // joins several outputs in one symbol
	Silence   []string // outputs that mean no reply
	Greeting  string   // the output that comes before the first input
	Prelude   []string // inputs that are sent before each test, whatever the reply
	Reopen    bool     // any input opens its connection again
}

// Duration is a positive time, written with its unit.
type Duration struct{ time.Duration }

// UnmarshalText reads "50ms" or "2s".
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(text)); err != nil || d.Duration <= 0 {
		return fmt.Errorf(`%q is not a time such as "50ms" or "2s"`, text)
	}
	return nil
}

// Mapping is a mapping file that has been read.
type Mapping struct {
	Settings
	// Framed says that each message is a datagram or a call, so that a line needs no newline.
	Framed  bool
	inputs  map[string]*inputEntry
	outputs map[string]*outputEntry
}

// Form is the part of an entry that says what the bytes are. At most one of Line, Text and Hex is set.
type Form struct {
	Line, Text, Hex *string
	Connection      string
	template        template
}

type inputEntry struct {
	Form
	Open, Close bool
	Skip        []string
}

type outputEntry struct {
	Form
	Regex   *string
	Closed  bool
	All     []string
	pattern *regexp.Regexp
}

// Default returns the mapping that an empty file gives.
func Default() *Mapping {
	return &Mapping{
		Settings: Settings{Version: 1, Timeout: Duration{2 * time.Second}, Quiet: Duration{50 * time.Millisecond}},
		inputs:   map[string]*inputEntry{}, outputs: map[string]*outputEntry{},
	}
}

// Load reads a mapping file. Without a path it returns the default.
func Load(path string) (*Mapping, error) {
	m := Default()
	if path == "" {
		return m, nil
	}
	text, err := model.ReadText(path)
	if err != nil {
		return nil, err
	}
	if err := m.parse(text); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			return nil, fmt.Errorf("%s:%d: %s", path, syntax.Position.Line, syntax.Message)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (m *Mapping) parse(text string) error {
	file := struct {
		*Settings
		Inputs, Outputs map[string]toml.Primitive
	}{Settings: &m.Settings}
	meta, err := toml.Decode(text, &file)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(file.Inputs)) {
		e := &inputEntry{}
		m.inputs[name] = e
		if err := cmp.Or(decodeEntry(&meta, file.Inputs[name], e, &e.Form), e.compile()); err != nil {
			return fmt.Errorf("input %q: %w", name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file.Outputs)) {
		e := &outputEntry{}
		m.outputs[name] = e
		if err := cmp.Or(decodeEntry(&meta, file.Outputs[name], e, &e.Form), e.compile()); err != nil {
			return fmt.Errorf("output %q: %w", name, err)
		}
	}
	switch unknown := meta.Undecoded(); {
	case len(unknown) > 0:
		return fmt.Errorf("%s is not a key of a mapping file", unknown[0])
	case m.Version != 1:
		return fmt.Errorf("version %d is not one that this bist reads; it reads version 1", m.Version)
	case m.Reset != "" && m.Reset != "restart" && m.Reset != "reconnect":
		return fmt.Errorf(`reset is "restart" or "reconnect", not %q`, m.Reset)
	}
	for name, e := range m.outputs {
		if slices.ContainsFunc(e.All, func(part string) bool { return m.outputs[part] != nil && m.outputs[part].All != nil }) {
			return fmt.Errorf("output %q: all cannot name another output that has all", name)
		}
	}
	return nil
}

// decodeEntry reads a table, or a string, which is short for a table with a line.
func decodeEntry[E inputEntry | outputEntry](meta *toml.MetaData, value toml.Primitive, entry *E, form *Form) error {
	if line := ""; meta.PrimitiveDecode(value, &line) == nil {
		form.Line = &line
		return nil
	}
	return meta.PrimitiveDecode(value, entry)
}

func (f *Form) compile() (err error) {
	switch {
	case f.Line != nil && f.Text != nil, f.Hex != nil && cmp.Or(f.Line, f.Text) != nil:
		return errors.New("give only one of line, text and hex")
	case f.Hex != nil:
		f.template, err = parseHex(*f.Hex)
	case f.hasBytes():
		f.template, err = parseText(*cmp.Or(f.Line, f.Text))
	}
	return err
}

func (f *Form) hasBytes() bool { return cmp.Or(f.Line, f.Text, f.Hex) != nil }

func (e *inputEntry) compile() error {
	if err := e.Form.compile(); err != nil {
		return err
	}
	if e.template.uses(func(p piece) bool { return p.kind == anything }) {
		return errors.New("only an output can have a wildcard")
	}
	if i := slices.IndexFunc(e.Skip, func(class string) bool { return class != "missing" && class != "ill-typed" }); i >= 0 {
		return fmt.Errorf(`skip takes "missing" and "ill-typed", not %q`, e.Skip[i])
	}
	return nil
}

func (e *outputEntry) compile() error {
	if e.Regex == nil {
		return e.Form.compile()
	}
	if e.hasBytes() {
		return errors.New("give only one of line, text, hex and regex")
	}
	if _, err := regexp.Compile(*e.Regex); err != nil {
		return err
	}
	var err error
	e.pattern, err = regexp.Compile("^(?:" + *e.Regex + ")$")
	return err
}

// Opening returns the steps that come before each test: the greeting and the prelude.
func (m *Mapping) Opening() (steps []*suite.Step) {
	if m.Greeting != "" {
		steps = append(steps, &suite.Step{Input: suite.Message{Name: model.Silence}, Outputs: []suite.Message{{Name: m.Greeting}}})
	}
	for _, name := range m.Prelude {
		steps = append(steps, &suite.Step{Input: suite.Message{Name: name}, Match: suite.Anything})
	}
	return steps
}

// Connections returns the names of the connections. The one that entries use by default has an empty name.
func (m *Mapping) Connections() []string {
	var names []string
	for _, e := range m.inputs {
		names = append(names, e.Connection)
	}
	for _, e := range m.outputs {
		if e.Connection != "" {
			names = append(names, e.Connection)
		}
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) == 0 {
		return []string{""}
	}
	return names
}

// StartsClosed reports whether some input opens a connection, so that the start of a test does not.
func (m *Mapping) StartsClosed(connection string) bool {
	for _, e := range m.inputs {
		if e.Open && e.Connection == connection {
			return true
		}
	}
	return m.Reopen && m.Greeting == ""
}

// WatchesClosing reports whether the model says when connections close. If it does not, a closed one is just silent.
func (m *Mapping) WatchesClosing() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.outputs)), func(e *outputEntry) bool { return e.Closed })
}
