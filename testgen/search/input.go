package search

import (
	"encoding/binary"
	"errors"
	"strconv"
	"strings"

	"bist/internal/finding"
	"bist/testgen/harness"
)

// NodeFlags are the engine's node_flags.
type NodeFlags uint32

// What an input says of a node, and what its last run saw.
const (
	IsNull NodeFlags = 1 << iota
	WasFreed
	_
	MadeHandle
	DidExit
	_
	WasWritten
	_
	FreedAll
	WrittenLater
)

// Node is a call, or a value in one.
type Node struct {
	Shape      *harness.Shape
	Flags      NodeFlags
	Value      uint64
	Bytes      []byte
	Fails      int    // which of a call's allocations or I/O calls fails, from 1
	ResultSize int64  // the bytes that a call's result points to, if they are known
	Peeks      []Peek // what to check after a call
	Children   []*Node
}

// Peek is a byte of a number in the state behind a call's first argument.
type Peek struct {
	harness.State
	Offset int64
}

// Has reports whether the node has any of the flags.
func (n *Node) Has(flags NodeFlags) bool { return n.Flags&flags != 0 }

// Test is an input that passes.
type Test struct {
	Calls   []*Node
	Slots   []int // that it is kept for
	Entered []int // the slots of the functions that it enters, among others
	// IsForChanges reports that Slots holds the changes that it notices.
	IsForChanges bool

	isDropped bool
}

// Fault is an input that fails. A hang and its like have no position.
type Fault struct {
	finding.Position
	Rule, Message string
	Calls         []*Node
}

type recordKind uint32

const (
	keptRecord recordKind = iota
	faultRecord
	seedRecord
	testRecord
	droppedRecord // a note on a test that has become superfluous
	peekRecord    // a note on one more check for a test
)

// record is an input as the engine packs it, with what goes with it.
type record struct {
	kind         recordKind
	input, extra string
}

const nodeSize = 24

var (
	order      = binary.NativeEndian
	errCorrupt = errors.New("the code under test has overwritten the search's own memory")
)

func (r record) appendTo(data []byte) []byte {
	for _, field := range []int{int(r.kind), len(r.input), len(r.extra)} {
		data = order.AppendUint32(data, uint32(field))
	}
	return append(append(data, r.input...), r.extra...)
}

func readRecords(data []byte) (records []record) {
	for len(data) >= 12 {
		input, extra := int(order.Uint32(data[4:])), int(order.Uint32(data[8:]))
		if 12+input+extra > len(data) {
			break
		}
		records = append(records, record{recordKind(order.Uint32(data)), string(data[12 : 12+input]), string(data[12+input : 12+input+extra])})
		data = data[12+input+extra:]
	}
	return records
}

// decode unpacks an input's calls.
func decode(h *harness.Harness, packed string) (calls []*Node, err error) {
	data := []byte(packed)
	if len(data) < 8 || len(data) != 8+nodeSize*int(order.Uint32(data))+int(order.Uint32(data[4:])) {
		return nil, errCorrupt
	}
	nodes, bytes := data[8:8+nodeSize*order.Uint32(data)], data[8+nodeSize*order.Uint32(data):]
	var next func() *Node
	next = func() *Node {
		if len(nodes) == 0 || int(order.Uint16(nodes)) >= len(h.Shapes) {
			err = errCorrupt
			return nil
		}
		n := &Node{Shape: h.Shapes[order.Uint16(nodes)], Flags: NodeFlags(order.Uint32(nodes[4:])), Value: order.Uint64(nodes[16:])}
		children, at, size := order.Uint16(nodes[2:]), int(order.Uint32(nodes[8:])), int(order.Uint32(nodes[12:]))
		nodes = nodes[nodeSize:]
		if n.Shape.Kind == harness.Call {
			n.Fails, n.ResultSize = size, int64(at)
		} else if at+size > len(bytes) && size > 0 {
			err = errCorrupt
		} else if size > 0 {
			n.Bytes = bytes[at : at+size]
		}
		for ; children > 0 && err == nil; children-- {
			n.Children = append(n.Children, next())
		}
		return n
	}
	for len(nodes) > 0 && err == nil {
		calls = append(calls, next())
	}
	return calls, err
}

func (r record) test(h *harness.Harness) (test Test, err error) {
	list := &test.Slots
	for data := []byte(r.extra); len(data) >= 4; data = data[4:] {
		if slot := int32(order.Uint32(data)); slot < 0 {
			list = &test.Entered
		} else {
			*list = append(*list, int(slot))
		}
	}
	test.Calls, err = decode(h, r.input)
	return test, err
}

func (r record) fault(h *harness.Harness) (fault Fault, err error) {
	lines := strings.SplitN(r.extra, "\n", 4)
	if len(lines) < 4 {
		return fault, errCorrupt
	}
	fault.Rule, fault.File, fault.Message = lines[0], lines[1], lines[3]
	fault.Line, _ = strconv.Atoi(lines[2])
	fault.Calls, err = decode(h, r.input)
	return fault, err
}
