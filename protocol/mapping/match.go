package mapping

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"bist/protocol/model"
	"bist/protocol/suite"
)

// Verdict says whether data starts with a reply.
type Verdict int

// The verdicts.
const (
	No Verdict = iota
	NotYet
	Yes
)

// Reply is one thing that a step expects on one connection: some bytes, or that the connection is closed.
type Reply struct {
	Message    suite.Message
	Connection string
	Closed     bool
	entry      *outputEntry
	lineEnd    string
}

// Replies returns what some outputs stand for. They come on the input's connection unless they name another.
func (m *Mapping) Replies(outputs []suite.Message, connection string) (replies []Reply) {
	for _, output := range outputs {
		e := m.outputs[output.Name]
		var parts []string
		switch {
		case output.Name == model.Silence || slices.Contains(m.Silence, output.Name):
			continue
		case e != nil:
			parts = e.All
		case m.Separator != "" && strings.Contains(output.Name, m.Separator):
			for part := range strings.SplitSeq(output.Name, m.Separator) {
				replies = append(replies, m.Replies([]suite.Message{{Name: cmp.Or(strings.TrimSpace(part), model.Silence)}}, connection)...)
			}
			continue
		default:
			e = &outputEntry{Form: m.usualForm(output)}
		}
		reply := Reply{Message: output, Connection: cmp.Or(e.Connection, connection), entry: e, lineEnd: m.lineEnd()}
		for _, part := range parts {
			replies = append(replies, m.Replies([]suite.Message{{Name: part, Fields: output.Fields}}, reply.Connection)...)
		}
		if e.hasBytes() || e.pattern != nil {
			replies = append(replies, reply)
		}
		if reply.Closed = e.Closed; e.Closed {
			replies = append(replies, reply)
		}
	}
	return replies
}

// lineEnd is what ends a line of a reply. Either usual newline is taken for the other.
func (m *Mapping) lineEnd() string {
	if end := m.newline(); end != "" && end != "\r\n" {
		return end
	}
	return "\n"
}

// WithAnyFields returns the reply as it is with any values in its fields.
func (m *Mapping) WithAnyFields(r Reply) Reply {
	if m.outputs[r.Message.Name] == nil {
		r.entry = &outputEntry{pattern: regexp.MustCompile("^" + regexp.QuoteMeta(r.Message.Name) + "( .*)?$")}
	}
	return r
}

// Match looks for the reply at the start of the data, and returns its length. Complete data can get no more.
// Only a match changes the captures.
func (r Reply) Match(data []byte, complete bool, captures Captures) (int, Verdict) {
	found := matcher{r.Message, Captures{}}
	length, verdict := 0, No
	if r.entry.Line == nil && r.entry.pattern == nil {
		length, verdict = found.prefix(r.entry.template, data, complete, false)
	} else {
		line, rest, ended := bytes.Cut(data, []byte(r.lineEnd))
		if !ended && !complete {
			return 0, NotYet
		}
		if length = len(data) - len(rest); found.line(r.entry, bytes.TrimSuffix(line, []byte("\r"))) {
			verdict = Yes
		}
	}
	if verdict == Yes {
		maps.Copy(captures, found.captures)
	}
	return length, verdict
}

// Literal returns the one sequence of bytes that the reply can be, and whether it is a line, which is then given
// without its end. It returns false if the reply can be several.
func (r Reply) Literal() (data []byte, isLine, ok bool) {
	if r.Closed || r.entry.pattern != nil || r.entry.template.uses(func(p piece) bool { return p.kind == anything }) {
		return nil, false, false
	}
	data, err := r.entry.template.encode(nil, r.Message, Captures{})
	return data, r.entry.Line != nil, err == nil
}

// Recognise names the outputs that some data consists of, or returns nil.
func (m *Mapping) Recognise(connection string, data []byte) (names []string) {
	known := slices.Sorted(maps.Keys(m.outputs))
	for len(data) > 0 {
		longest, name := 0, ""
		for _, candidate := range known {
			for _, r := range m.Replies([]suite.Message{{Name: candidate}}, connection) {
				if r.Closed || r.Connection != connection || r.Message.Name != candidate {
					continue
				}
				if length, verdict := r.Match(data, true, Captures{}); verdict == Yes && length > longest {
					longest, name = length, candidate
				}
			}
		}
		if longest == 0 {
			return nil
		}
		names, data = append(names, name), data[longest:]
	}
	return names
}
