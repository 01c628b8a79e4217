package rundata

import (
	"encoding/binary"
	"errors"
	"strconv"
	"strings"
)

// A flags file, which coverage.c writes, starts with lines of text: flagsMagic, the program's name, "ID OFFSET SIZE"
// for each unit, and an empty line. Each unit's bytes stand at its offset.
const flagsMagic = "bistflags1"

// ErrUnfinished is the error for a flags file without a header, such as a process leaves that is killed as it starts.
var ErrUnfinished = errors.New("holds no data: it was emptied, or its process was killed as it started")

// Flags is what the processes of one program have stored in one lane.
type Flags struct {
	Program string
	Units   map[string][]byte // by ID
}

// ReadFlags reads a flags file.
func ReadFlags(path string) (*Flags, error) { return readFile(path, decodeFlags) }

func decodeFlags(content []byte) (*Flags, error) {
	if len(content) == 0 || content[0] == 0 {
		return nil, ErrUnfinished
	}
	rest, err := cutMagic(content, flagsMagic)
	if err != nil {
		return nil, err
	}
	header, _, whole := strings.Cut(string(rest), "\n\n")
	if !whole {
		return nil, errTruncated
	}
	lines := strings.Split(header, "\n")
	if len(lines) < 3 || lines[0] != "" {
		return nil, errCorrupt
	}
	flags := &Flags{Program: lines[1], Units: map[string][]byte{}}
	for _, line := range lines[2:] {
		fields := strings.Fields(line)
		if len(fields) != 3 {
			return nil, errCorrupt
		}
		offset, offsetErr := strconv.ParseUint(fields[1], 10, 40)
		size, sizeErr := strconv.ParseUint(fields[2], 10, 40)
		switch {
		case offsetErr != nil || sizeErr != nil:
			return nil, errCorrupt
		case offset+size > uint64(len(content)):
			return nil, errTruncated
		}
		flags.Units[fields[0]] = content[offset : offset+size]
	}
	return flags, nil
}

// Hits holds, for each point of a map, how often it was reached. Where that is not counted, any number but 0 stands
// for "at least once".
type Hits []uint64

// NewHits returns the hits of a unit that has not run.
func (m *Map) NewHits() Hits { return make(Hits, len(m.Points)) }

// Check reports whether the bytes can be what the unit's probes stored.
func (m *Map) Check(stored []byte) error {
	if len(stored) < m.Size {
		return errTruncated
	}
	for i, b := range stored {
		if b > 1 && i < m.Flags || b > 0 && i >= m.Size {
			return errCorrupt
		}
	}
	return nil
}

// Add adds what the unit's probes stored, and all that follows from it, to the hits. The bytes must pass Check.
func (m *Map) Add(hits Hits, stored []byte) {
	var order binary.ByteOrder = binary.LittleEndian
	if m.BigEndian {
		order = binary.BigEndian
	}
	for i, p := range m.Points {
		switch {
		case p.Kind == Counter:
			hits[i] += order.Uint64(stored[p.At:])
		case p.Kind == Flag && stored[p.At] != 0, p.Kind == Bit && order.Uint32(stored[p.At/32*4:])>>(p.At%32)&1 != 0:
			m.reach(hits, PointID(i))
		}
	}
}

func (m *Map) reach(hits Hits, point PointID) {
	for ; point != 0 && hits[point] == 0; point = m.Points[point].Dominator {
		hits[point] = 1
		m.reach(hits, m.Points[point].Next)
	}
}
