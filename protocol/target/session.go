package target

import (
	"context"
	"io"
	"time"
)

// Event is something that came on a connection.
type Event struct {
	Connection string
	Data       []byte
	Closed     bool
	Err        error // the target cannot be reached
	link       *link
}

// Outcome is what became of the implementation's process in one session.
type Outcome struct {
	Ended   bool
	Crashed bool
	Exit    string // how it ended, if by itself and badly
	Log     string
}

// Session is the connections of one test. It is for one goroutine.
type Session struct {
	ctx     context.Context
	cancel  context.CancelFunc
	target  *Target
	address string
	process *process
	readyBy time.Time // until when a new server may refuse connections
	links   map[string]*link
	files   []io.Closer
	events  chan Event
}

// link is an open connection.
type link struct {
	name   string
	writer interface {
		io.WriteCloser
		SetWriteDeadline(time.Time) error
	}
	firstWrite func([]byte) error // replaces the first write
}

func newSession(ctx context.Context, t *Target) *Session {
	s := &Session{target: t, address: t.Address, links: map[string]*link{}, events: make(chan Event, 16)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// IsOpen reports whether a connection is open, as far as the events so far tell.
func (s *Session) IsOpen(name string) bool { return s.links[name] != nil }

// Open opens a connection if it is not open. A program's one connection cannot be opened again.
func (s *Session) Open(name string) error {
	if s.IsOpen(name) || !s.target.IsSocket() {
		return nil
	}
	return s.dial(name)
}

// Send writes to a connection. What is written to one that is closed, or that stays full, is lost, as the replies will show.
func (s *Session) Send(name string, data []byte, timeout time.Duration) error {
	l := s.links[name]
	if l == nil {
		return nil
	}
	if s.target.Kind == Function {
		data = frame(data)
	}
	_ = l.writer.SetWriteDeadline(time.Now().Add(timeout))
	if first := l.firstWrite; first != nil {
		l.firstWrite = nil
		return first(data)
	}
	_, err := l.writer.Write(data)
	if s.target.Kind == UDP {
		return s.datagramError(err)
	}
	return nil
}

// Shut closes a connection. For a program, that is the end of its input, and it may still reply.
func (s *Session) Shut(name string) {
	if l := s.links[name]; l != nil {
		if l.writer.Close(); s.target.IsSocket() {
			delete(s.links, name)
		}
	}
}

// Next waits for an event until the deadline. An event that is already there counts, however late it is.
func (s *Session) Next(deadline time.Time) (event Event, ok bool, err error) {
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	for {
		select {
		case event = <-s.events:
		case <-s.ctx.Done():
			return event, false, s.ctx.Err()
		case <-timer.C:
			if len(s.events) == 0 {
				return event, false, nil
			}
			event = <-s.events
			timer.Reset(0)
		}
		if s.links[event.Connection] != event.link {
			continue
		}
		if event.Closed {
			s.Shut(event.Connection)
			delete(s.links, event.Connection)
		}
		return event, true, event.Err
	}
}

// listen turns what a link reads into events, until it is closed.
func (s *Session) listen(l *link, read func() ([]byte, error)) {
	go func() {
		for closed := false; !closed; {
			data, err := read()
			closed = err != nil
			event := Event{Connection: l.name, Data: data, Closed: closed, link: l}
			if s.target.Kind == UDP {
				event.Err = s.datagramError(err)
			}
			select {
			case s.events <- event:
			case <-s.ctx.Done():
				return
			}
		}
	}()
}

func chunks(r io.Reader) func() ([]byte, error) {
	buffer := make([]byte, 64<<10)
	return func() ([]byte, error) {
		n, err := r.Read(buffer)
		return append([]byte{}, buffer[:n]...), err
	}
}

// End closes the connections, and stops a process that was only for this session. After a failure it stops any server
// that bist started, which may be dying or confused, so that the next test is not blamed for that.
func (s *Session) End(failed bool) (o Outcome) {
	for name := range s.links {
		s.Shut(name)
	}
	if s.process != nil {
		switch {
		case !s.target.IsSocket():
			const endOfInput = 500 * time.Millisecond
			go s.discard()
			s.process.stop(endOfInput)
		case failed:
			const lastWords = 100 * time.Millisecond
			s.process.stop(lastWords)
		case s.target.Restarts():
			s.process.stop(0)
		}
		o = s.process.outcome()
	}
	s.cancel()
	for _, f := range s.files {
		f.Close()
	}
	return o
}

// discard keeps a program from blocking on its last words.
func (s *Session) discard() {
	for {
		select {
		case <-s.events:
		case <-s.ctx.Done():
			return
		}
	}
}
