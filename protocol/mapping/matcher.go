package mapping

import (
	"bytes"
	"encoding/binary"

	"bist/protocol/suite"
)

type matcher struct {
	message  suite.Message
	captures Captures
}

func (m matcher) line(e *outputEntry, line []byte) bool {
	if e.pattern == nil {
		_, verdict := m.prefix(e.template, line, true, true)
		return verdict == Yes
	}
	groups := e.pattern.FindSubmatch(line)
	for i, group := range groups {
		name := e.pattern.SubexpNames()[i]
		if f, expected := fieldOf(m.message, name); expected {
			if want, err := (piece{}).encodeField(nil, f); err != nil || !bytes.Equal(group, want) {
				return false
			}
		} else if name != "" {
			m.captures[name] = append([]byte{}, group...)
		}
	}
	return groups != nil
}

// prefix matches a template with the start of the data, or with the whole of it.
func (m matcher) prefix(t template, data []byte, complete, whole bool) (int, Verdict) {
	if len(t) == 0 {
		if whole && len(data) > 0 {
			return 0, No
		}
		return 0, Yes
	}
	p := t[0]
	shortest, longest, verdict := m.extent(p, data)
	if verdict == NotYet && complete {
		return 0, No
	} else if verdict != Yes {
		return 0, verdict
	}
	_, expected := fieldOf(m.message, p.name)
	elastic := p.kind != literal && p.format == format{} && !expected
	if verdict = No; elastic && len(t) == 1 {
		shortest = longest
	} else if elastic && !complete {
		verdict = NotYet
	}
	for length := shortest; length <= longest; length++ {
		rest, then := m.prefix(t[1:], data[length:], complete, whole)
		if verdict = max(verdict, then); verdict == Yes {
			if p.kind == field && !expected {
				m.captures[p.name] = append([]byte{}, data[:length]...)
			}
			return length + rest, Yes
		}
	}
	return 0, verdict
}

// extent returns how much of the data's start a piece can be.
func (m matcher) extent(p piece, data []byte) (shortest, longest int, verdict Verdict) {
	if f, expected := fieldOf(m.message, p.name); expected {
		want, err := p.encodeField(nil, f)
		if p = (piece{bytes: want}); err != nil {
			return 0, 0, No
		}
	}
	switch {
	case p.kind == literal:
		if n := min(len(data), len(p.bytes)); !bytes.Equal(data[:n], p.bytes[:n]) {
			return 0, 0, No
		}
		shortest = len(p.bytes)
	case p.format == format{}:
		return 0, len(data), Yes
	default:
		var count uint64
		if count, shortest = p.format.decode(data); p.kind == counted && shortest <= len(data) {
			const sane = 1 << 30
			if count < uint64(p.bias) || count > sane {
				return 0, 0, No
			}
			start := shortest
			if shortest += int(count) - p.bias; shortest <= len(data) {
				if _, inner := m.prefix(p.inner, data[start:shortest], true, true); inner != Yes {
					return 0, 0, No
				}
			}
		}
	}
	if shortest > len(data) {
		return 0, 0, NotYet
	}
	return shortest, shortest, Yes
}

// decode reads an unsigned number. Its size is more than the data's if that is too short.
func (f format) decode(data []byte) (v uint64, size int) {
	if f.varint {
		if v, size = binary.Uvarint(data); size <= 0 {
			size = len(data) + 1
		}
		return v, size
	}
	for i := 0; i < f.size && f.size <= len(data); i++ {
		at := i
		if f.little {
			at = f.size - 1 - i
		}
		v = v<<8 | uint64(data[at])
	}
	return v, f.size
}
