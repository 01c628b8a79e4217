// Package rundata holds the formats of the data folder, and their readers.
//
//	DATA/maps/ID.map                  what a unit's probes mean; written when it is instrumented
//	DATA/runs/RUN/NAME.LANE.flags     the probes' flags, which programs map into their memory
//	DATA/runs/RUN/findings.jsonl      what programs found
package rundata

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"time"

	"bist/internal/finding"
	"bist/internal/mcdc"
)

// Map describes one instrumented unit in the terms of its sources.
type Map struct {
	ID      string
	DataDir string // where it was written, which tells a reader whether the checkout has moved
	Built   time.Time
	// Files holds all of the project's files that the unit read, with or without code. The first is its source.
	Files  []File
	Points []Point
	// Size is the number of bytes that the probes store into. The first Flags of them are each 0 or 1.
	Size, Flags int
	// Counted reports that each probed point but for those of MC/DC has a 64-bit counter, not a flag.
	Counted                 bool
	CoverageOnly, BigEndian bool
	Findings                []finding.Finding
	Variables               []Variable
	// Sites describes the checks of a unit for bare metal, where flash is too scarce for that.
	Sites string
}

// SetStatic adds the results of the static analysis.
func (m *Map) SetStatic(findings []finding.Finding, variables []Variable) {
	m.Findings, m.Variables = findings, variables
}

// Hash identifies a file's content. It is zero for a file that could not be read.
type Hash [sha256.Size]byte

// HashOf returns the hash of a file's text, which is nil if there is no such file.
func HashOf(text []byte) Hash {
	if text == nil {
		return Hash{}
	}
	return sha256.Sum256(text)
}

// File is the part of a unit that stands in one file.
type File struct {
	Path      string
	Hash      Hash
	Functions []Function
	Lines     []Line
	Decisions []Decision
	Switches  []Switch
	Marks     []Mark // in order
}

// PointID is an index into Map.Points. Point 0 stands for none, and is never reached.
type PointID int32

// Point is something that control can reach: a function's start, a statement, an outcome.
type Point struct {
	Kind ProbeKind
	// At is the offset of a flag or counter in bytes, or of a Bit in bits.
	At int32
	// Whenever the point has been reached, so has its Dominator, and so has Next, which follows at once.
	Dominator, Next PointID
}

// ProbeKind says how a point is recorded.
type ProbeKind uint8

// The kinds of probe.
const (
	Inferred ProbeKind = iota // from other points
	Flag
	Counter
	Bit
)

// Function is a function definition.
type Function struct {
	Name          string
	Line, EndLine int
	Entry         PointID
}

// Line says that a line has code, which has run if the point was reached. A line may be listed many times.
type Line struct {
	Number int
	Point  PointID
}

// Place is a piece of a source file.
type Place struct {
	Line, Column int
	Start, End   int    // in bytes; both 0 where unknown
	Text         string // on one line
	// Macro names the macro whose body holds the piece. The other fields then bound the macro's call, but for Text.
	Macro string
}

// Decision is a whole condition: that of an if, a loop or ?:, or any other tree of && and ||.
type Decision struct {
	Place
	// Ordinal tells apart the decisions that one macro call makes.
	Ordinal    int
	Conditions []Condition
	Formula    mcdc.Formula
}

// Condition is a leaf of a decision.
type Condition struct {
	Place
	False, True Outcome
}

// Outcome is one of a condition's values.
type Outcome struct {
	Taken PointID
	// Shown holds points of which any one proves that this value decided the decision. It is empty where
	// nothing could.
	Shown []PointID
}

// Outcome returns the outcome for a value.
func (c *Condition) Outcome(truth bool) *Outcome {
	if truth {
		return &c.True
	}
	return &c.False
}

// Switch is a switch statement. Its place is that of its value.
type Switch struct {
	Place
	Ordinal int
	Arms    []Arm
}

// Arm is one outcome of a switch: a run of labels with no code between them, or the default that it lacks.
type Arm struct {
	Line   int
	Labels []string // "case 1", "default"; empty for the missing default
	Taken  PointID
}

// Mark says that the code from a place on, up to the next mark, runs after a point.
type Mark struct {
	Line, Column int32
	Point        PointID
}

// Compare orders marks by their places.
func (m Mark) Compare(other Mark) int {
	return cmp.Or(cmp.Compare(m.Line, other.Line), cmp.Compare(m.Column, other.Column))
}

// PointAt returns the point that leads to the code at a place, or 0 if the unit has no such code.
func (f *File) PointAt(line, column int) PointID {
	if !slices.ContainsFunc(f.Functions, func(in Function) bool { return in.Line <= line && line <= in.EndLine }) {
		return 0
	}
	i, exact := slices.BinarySearchFunc(f.Marks, Mark{Line: int32(line), Column: int32(column)}, Mark.Compare)
	if !exact {
		i--
	}
	if i < 0 {
		return 0
	}
	return f.Marks[i].Point
}

// Variable is a row of the variable table. Its position is that of its declaration.
type Variable struct {
	finding.Position
	Scope   string `json:"scope"`
	Type    string `json:"type"`
	Name    string `json:"name"`
	Written bool   `json:"written"`
	Read    bool   `json:"read"`
	State   string `json:"state"`
	// Faulty marks a variable that is, or may be, used while it is unset.
	Faulty bool `json:"faulty"`
}
