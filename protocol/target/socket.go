package target

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"
	"time"
)

// ErrUnreachable starts the error for an address where nothing answers.
var ErrUnreachable = errors.New("cannot reach")

const retryAfter = 2 * time.Millisecond

// isStarting reports whether a refusal may only mean that the server has yet to open its socket.
func (s *Session) isStarting(err error) bool {
	return errors.Is(err, syscall.ECONNREFUSED) && s.ctx.Err() == nil && time.Now().Before(s.readyBy) && !s.process.endsWithin(retryAfter)
}

func (s *Session) dial(name string) error {
	const patience = 5 * time.Second
	dialer := net.Dialer{Timeout: patience}
	conn, err := dialer.DialContext(s.ctx, string(s.target.Kind), s.address)
	for s.isStarting(err) || err == nil && isOwnEcho(conn) {
		conn, err = dialer.DialContext(s.ctx, string(s.target.Kind), s.address)
	}
	if err != nil {
		return s.unreachable(err)
	}
	l := &link{name: name, writer: conn}
	s.links[name] = l
	if socket, isUDP := conn.(*net.UDPConn); isUDP && !s.readyBy.IsZero() {
		l.firstWrite = func(data []byte) error {
			defer s.listen(l, chunks(conn))
			return s.sendUntilHeard(socket, data)
		}
		return nil
	}
	s.readyBy = time.Time{}
	s.listen(l, chunks(conn))
	return nil
}

// isOwnEcho closes a socket that was given the very port that it dialled, and so is connected to itself.
func isOwnEcho(conn net.Conn) bool {
	return conn.LocalAddr().String() == conn.RemoteAddr().String() && conn.Close() == nil
}

// sendUntilHeard repeats a datagram for as long as the kernel says that nothing is bound to the port.
// On this host, where the server was started, it says so at once.
func (s *Session) sendUntilHeard(socket *net.UDPConn, data []byte) error {
	raw, err := socket.SyscallConn()
	for again := err == nil; again; again = s.isStarting(err) {
		_ = socket.SetWriteDeadline(time.Time{})
		if _, err = socket.Write(data); err == nil {
			_ = raw.Control(func(descriptor uintptr) {
				if pending, _ := syscall.GetsockoptInt(int(descriptor), syscall.SOL_SOCKET, syscall.SO_ERROR); pending != 0 {
					err = syscall.Errno(pending)
				}
			})
		}
	}
	if err != nil {
		return s.unreachable(err)
	}
	s.readyBy = time.Time{}
	return nil
}

// datagramError keeps the errors that mean that a test cannot go on. A server that bist started and that has died
// is just silent, and its outcome says why.
func (s *Session) datagramError(err error) error {
	if errors.Is(err, syscall.EMSGSIZE) || errors.Is(err, syscall.ECONNREFUSED) && s.process == nil {
		return fmt.Errorf("%w %s: %w", ErrUnreachable, s.address, err)
	}
	return nil
}

func (s *Session) unreachable(err error) error {
	err = fmt.Errorf("%w %s: %w", ErrUnreachable, s.address, err)
	if s.process == nil || !s.process.endsWithin(0) {
		return err
	}
	if s.readyBy.IsZero() {
		return nil // it died in this test, which its outcome will say
	}
	o := s.process.outcome()
	if o.Exit == "" {
		o.Exit = "exited"
	}
	return fmt.Errorf("the command %s before it served %s%s", o.Exit, s.address, strings.TrimRight("\n"+o.Log, "\n"))
}
