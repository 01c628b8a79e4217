package rundata

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"bist/internal/finding"
)

const (
	checkpointExtension = ".checkpoint"
	checkpointMagic     = "bistchkp"
	checkpointVersion   = 1
	signBit             = 1 << 63
)

// Checkpoint is what programs logged at one BIST_CHECKPOINT or BIST_EXPECT.
type Checkpoint struct {
	finding.Position
	Unit     string
	Function string
	Name     string // for an expectation, its condition
	// Expectation marks a BIST_EXPECT, which has failures instead of values.
	Expectation    bool
	Hits, Failures uint64
	Values         []CheckpointValue
}

// CheckpointValue is the range of one logged expression.
type CheckpointValue struct {
	Expression string
	stored     storedValue
}

// storedCheckpoint and storedValue mirror the structs of templates/c/checkpoints.c.
type storedCheckpoint struct {
	Magic                                [8]byte
	Version, IsExpectation, Line, Column uint32
	Hits, Failures                       uint64
	Values                               [16]storedValue
	Strings                              [6872]byte
}

type storedValue struct {
	Kind, Count           uint64
	Lowest, Highest, Last uint64 // keys that order as the values do; the lowest is inverted
	Text                  [40]byte
}

// ReadCheckpoint reads one of Run.Checkpoints. The error is ErrUnfinished for a file that was never filled in.
func ReadCheckpoint(path string) (*Checkpoint, error) { return readFile(path, decodeCheckpoint) }

func decodeCheckpoint(content []byte) (*Checkpoint, error) {
	if len(content) == 0 || content[0] == 0 {
		return nil, ErrUnfinished
	}
	var stored storedCheckpoint
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if _, err := binary.Decode(content, order, &stored); err != nil || string(stored.Magic[:]) != checkpointMagic {
			return nil, errors.New("not a checkpoint's file")
		}
		if texts := strings.SplitN(string(stored.Strings[:]), "\x00", 5); stored.Version == checkpointVersion && len(texts) == 5 {
			return stored.decode(texts[0], texts[1], texts[2], texts[3]), nil
		}
	}
	return nil, errVersion
}

func (s *storedCheckpoint) decode(unit, path, function, arguments string) *Checkpoint {
	c := &Checkpoint{
		Position: finding.Position{File: path, Line: int(s.Line), Column: int(s.Column)}, Unit: unit, Function: function,
		Name: arguments, Expectation: s.IsExpectation != 0, Hits: s.Hits, Failures: s.Failures,
	}
	if c.Expectation {
		return c
	}
	parts := splitArguments(arguments)
	if c.Name = parts[0]; strings.HasPrefix(c.Name, `"`) {
		if name, err := strconv.Unquote(c.Name); err == nil {
			c.Name = name
		}
	}
	for i, value := range s.Values {
		if value.Kind == 0 {
			break
		}
		expression := fmt.Sprint("value ", i+1) // a macro may stand for several
		if i+1 < len(parts) {
			expression = parts[i+1]
		}
		c.Values = append(c.Values, CheckpointValue{expression, value})
	}
	return c
}

// splitArguments splits C text at the commas that are outside brackets and quotes.
func splitArguments(text string) []string {
	var parts []string
	var quote byte
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == ',' && depth == 0:
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}

// MergeCheckpoints adds up the data of each place and name, over runs and units, and orders it by place.
func MergeCheckpoints(all []*Checkpoint) []*Checkpoint {
	order := func(a, b *Checkpoint) int { return cmp.Or(a.Compare(b.Position), cmp.Compare(a.Name, b.Name)) }
	var merged []*Checkpoint
	for _, c := range slices.SortedStableFunc(slices.Values(all), order) {
		if len(merged) == 0 || order(merged[len(merged)-1], c) != 0 {
			first := *c
			first.Values = slices.Clone(c.Values)
			merged = append(merged, &first)
			continue
		}
		sum := merged[len(merged)-1]
		sum.Hits, sum.Failures = sum.Hits+c.Hits, sum.Failures+c.Failures
		for i := range min(len(sum.Values), len(c.Values)) {
			sum.Values[i].stored.add(c.Values[i].stored)
		}
	}
	return merged
}

func (v *storedValue) add(later storedValue) {
	isPointer := func(kind uint64) bool { return kind == 'p' || kind == 's' }
	if v.Kind == later.Kind || isPointer(v.Kind) && isPointer(later.Kind) {
		later.Count, later.Lowest, later.Highest = v.Count+later.Count, max(v.Lowest, later.Lowest), max(v.Highest, later.Highest)
		*v = later
	}
}

// Range says which values were seen in so many hits: "3", "0 to 9", "never null".
func (v CheckpointValue) Range(hits uint64) string {
	s := v.stored
	switch isPointer := s.Kind == 'p' || s.Kind == 's'; {
	case isPointer && s.Count == 0:
		return "always null"
	case isPointer && s.Count >= hits:
		return "never null"
	case isPointer:
		return fmt.Sprintf("null %d of %d times", hits-s.Count, hits)
	case s.Count == 0:
		return "NaN"
	}
	text := s.spell(^s.Lowest)
	if ^s.Lowest != s.Highest {
		text += " to " + s.spell(s.Highest)
	}
	if s.Kind == 'f' && s.Count < hits {
		text += ", and NaN"
	}
	return text
}

// Last spells the latest value. Of a string, only the start is kept.
func (v CheckpointValue) Last() string {
	switch s := v.stored; {
	case s.Kind != 'p' && s.Kind != 's':
		return s.spell(s.Last)
	case s.Last == 0:
		return "null"
	case s.Kind == 's':
		text, _, _ := bytes.Cut(s.Text[:], []byte{0})
		return strconv.Quote(string(text))
	}
	return "not null"
}

func (v storedValue) spell(key uint64) string {
	switch {
	case v.Kind == 'u':
		return strconv.FormatUint(key, 10)
	case v.Kind == 'i':
		return strconv.FormatInt(int64(key^signBit), 10)
	case key&signBit == 0:
		return strconv.FormatFloat(math.Float64frombits(^key), 'g', -1, 64)
	}
	return strconv.FormatFloat(math.Float64frombits(key^signBit), 'g', -1, 64)
}
