package conform

import (
	"fmt"
	"slices"
	"time"

	"bist/protocol/mapping"
	"bist/protocol/suite"
	"bist/protocol/target"
)

// exchange gives one test's steps to a session.
type exchange struct {
	*mapping.Mapping
	session *target.Session
	calls   bool // each input gets exactly one result, so silence needs no waiting
	// A careful exchange waits for silence after every step, so that a surplus reply is blamed on the right one.
	careful  bool
	captures mapping.Captures

	// Of the current step:
	unread   map[string][][]byte // by connection, in frames
	received []target.Event
	pending  []mapping.Reply
}

// Mismatch is a step that went otherwise than the model says.
type Mismatch struct {
	Step   int // its index
	Sent   []byte
	Actual string
}

const (
	settle     = time.Millisecond // for what follows an expected reply at once
	floodBytes = 1 << 20          // beyond which an implementation is no longer listened to
)

func (x *exchange) run(steps []*suite.Step) (*Mismatch, error) {
	connections := x.Connections()
	for _, name := range connections {
		if !x.StartsClosed(name) {
			if err := x.session.Open(name); err != nil {
				return nil, err
			}
		}
	}
	x.careful = x.careful || len(connections) > 1
	opening := x.Opening()
	for i, step := range slices.Concat(opening, steps) {
		send, ok, err := x.step(step, i == len(opening)+len(steps)-1)
		switch {
		case err != nil:
			return nil, err
		case !ok && i < len(opening):
			return nil, fmt.Errorf("before the test, at %s: got %s", step, x.actual())
		case !ok:
			return &Mismatch{i - len(opening), send.Data, x.actual()}, nil
		}
	}
	return nil, nil
}

func (x *exchange) step(step *suite.Step, last bool) (send mapping.Send, ok bool, err error) {
	x.unread, x.received = map[string][][]byte{}, nil
	if send, err = x.Input(step, x.captures); err != nil {
		return send, false, err
	}
	if send.Open {
		err = x.session.Open(send.Connection)
	}
	if x.calls && send.Data == nil {
		send.Data = []byte{}
	}
	if err == nil && send.Data != nil {
		err = x.session.Send(send.Connection, send.Data, x.Timeout.Duration)
	}
	if err != nil {
		return send, false, err
	}
	if send.Close {
		x.session.Shut(send.Connection)
	}
	expected := x.Replies(step.Outputs, send.Connection)
	x.pending = slices.Clone(expected)
	switch {
	case x.calls:
		if _, err = x.receive(time.Now().Add(x.Timeout.Duration)); x.received == nil && x.session.IsOpen("") {
			return send, false, err
		}
	case step.Match == suite.Exactly:
		err = x.await(last)
	default:
		err = x.awaitAny(step.Match == suite.AnythingBut)
	}
	switch step.Match {
	case suite.Anything:
		return send, true, err
	case suite.AnythingBut:
		for i, reply := range x.pending {
			x.pending[i] = x.WithAnyFields(reply)
		}
		return send, len(expected) == 0 || x.match(true) != mapping.Yes, err
	}
	return send, x.match(true) == mapping.Yes && !x.hasSurplus(expected, send), err
}

// await listens until the expected replies have come or cannot come, and then for a little longer.
func (x *exchange) await(last bool) error {
	wait := settle
	if last || x.careful || x.match(false) == mapping.Yes {
		wait = x.Quiet.Duration
	}
	for deadline := time.Now().Add(x.Timeout.Duration); x.match(false) == mapping.NotYet; {
		if more, err := x.receive(deadline); !more {
			return err
		}
	}
	if len(x.pending) > 0 {
		wait = x.Quiet.Duration
	}
	return x.drain(wait)
}

// awaitAny listens for a reply that may never come. Where one reply is forbidden, it gets all the time of an expected one.
func (x *exchange) awaitAny(patiently bool) error {
	if patiently {
		if _, err := x.receive(time.Now().Add(x.Timeout.Duration)); err != nil {
			return err
		}
	}
	return x.drain(x.Quiet.Duration)
}

func (x *exchange) drain(wait time.Duration) error {
	for deadline := time.Now().Add(wait); ; {
		if more, err := x.receive(deadline); !more {
			return err
		}
	}
}

func (x *exchange) receive(deadline time.Time) (more bool, err error) {
	size := 0
	for _, event := range x.received {
		size += len(event.Data) + 256
	}
	if size > floodBytes || !slices.ContainsFunc(x.Connections(), x.session.IsOpen) {
		return false, nil
	}
	event, ok, err := x.session.Next(deadline)
	if !ok || err != nil {
		return false, err
	}
	x.received = append(x.received, event)
	switch frames := x.unread[event.Connection]; {
	case len(event.Data) == 0:
	case x.Framed || len(frames) == 0:
		x.unread[event.Connection] = append(frames, slices.Clip(event.Data))
	default:
		frames[0] = append(frames[0], event.Data...)
	}
	return true, nil
}

// match takes the pending replies that have come, in order on each connection. At the end no more can come.
func (x *exchange) match(atEnd bool) mapping.Verdict {
	verdict, waiting := mapping.Yes, map[string]bool{}
	x.pending = slices.DeleteFunc(x.pending, func(reply mapping.Reply) bool {
		if waiting[reply.Connection] {
			return false
		}
		v := x.take(reply, atEnd)
		verdict, waiting[reply.Connection] = min(verdict, v), v != mapping.Yes
		return v == mapping.Yes
	})
	return verdict
}

func (x *exchange) take(reply mapping.Reply, atEnd bool) mapping.Verdict {
	frames, open := x.unread[reply.Connection], x.session.IsOpen(reply.Connection)
	switch {
	case reply.Closed && len(frames) > 0, !reply.Closed && len(frames) == 0 && !open:
		return mapping.No
	case reply.Closed && !open:
		return mapping.Yes
	case len(frames) == 0:
		return mapping.NotYet
	}
	length, verdict := reply.Match(frames[0], x.Framed || !open || atEnd, x.captures)
	if verdict == mapping.Yes {
		if frames[0] = frames[0][length:]; len(frames[0]) == 0 {
			x.unread[reply.Connection] = frames[1:]
		}
	}
	return verdict
}

func (x *exchange) hasSurplus(expected []mapping.Reply, send mapping.Send) bool {
	return slices.ContainsFunc(x.received, func(event target.Event) bool {
		allowed := !x.WatchesClosing() || send.Close && send.Connection == event.Connection ||
			slices.ContainsFunc(expected, func(r mapping.Reply) bool { return r.Closed && r.Connection == event.Connection })
		return len(x.unread[event.Connection]) > 0 || event.Closed && !allowed
	})
}
