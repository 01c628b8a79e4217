// Package target talks to an implementation: a program on standard input and output, a function behind a driver, or
// the one TCP or UDP address that the user names. It moves bytes, and knows nothing of models.
package target

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// Kind is a way to reach an implementation. The kinds of socket are named as package net names them.
type Kind string

// The kinds of target.
const (
	Stdio    Kind = "stdio"
	Function Kind = "function" // a driver that reads calls from descriptor 3 and writes results to 4, each after its length
	TCP      Kind = "tcp"
	UDP      Kind = "udp"
)

// Target is an implementation under test.
type Target struct {
	Kind    Kind
	Address string
	// Command starts the implementation. With an address it is optional, and "{port}" in it is the address's port,
	// which for port 0 is a free one.
	Command []string
	// KeepRunning resets a server that Command started by reconnecting, not by restarting it.
	KeepRunning bool

	server        *process // with KeepRunning
	serverAddress string
}

// Framed reports whether each message keeps its bounds.
func (t *Target) Framed() bool { return t.Kind == Function || t.Kind == UDP }

// IsSocket reports whether the target has an address.
func (t *Target) IsSocket() bool { return t.Kind == TCP || t.Kind == UDP }

// Restarts reports whether each test has a process of its own.
func (t *Target) Restarts() bool { return t.Command != nil && !t.KeepRunning }

// AllowsParallel reports whether tests can run side by side without meeting.
func (t *Target) AllowsParallel() bool {
	return t.Restarts() && (!t.IsSocket() || strings.HasSuffix(t.Address, ":0"))
}

// Check reports what is wrong with the address, before any test runs.
func (t *Target) Check() error {
	if !t.IsSocket() {
		return nil
	}
	host, port, err := net.SplitHostPort(t.Address)
	switch {
	case err != nil || host == "" || port == "":
		return fmt.Errorf("the address %q must name a host and a port, as in 127.0.0.1:1883", t.Address)
	case port == "0" && !strings.Contains(strings.Join(t.Command, " "), "{port}"):
		return errors.New("port 0 asks for a free port, so it needs a command that takes it as {port}")
	case t.Command != nil && port != "0":
		// The tests must not reach some other server that happens to be there.
		_, err = t.claim()
	}
	return err
}

// Ports are chosen below the range from which the system serves clients, since one of those could take the port
// before the server does.
const firstPort, portCount = 20000, 12000

var (
	portStart  = rand.Uint32N(portCount)
	portsTried atomic.Uint32
)

// claim makes sure that the address is free, and returns it with its port chosen.
func (t *Target) claim() (address string, err error) {
	host, port, _ := net.SplitHostPort(t.Address)
	if port != "0" {
		return t.tryAddress(t.Address)
	}
	for range portCount {
		port = strconv.Itoa(firstPort + int((portStart+portsTried.Add(1))%portCount))
		if address, err = t.tryAddress(net.JoinHostPort(host, port)); !errors.Is(err, syscall.EADDRINUSE) {
			break
		}
	}
	return address, err
}

func (t *Target) tryAddress(wanted string) (address string, err error) {
	// A child that is forked meanwhile would hold the socket until its exec.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if t.Kind == UDP {
		var socket net.PacketConn
		if socket, err = net.ListenPacket("udp", wanted); err == nil {
			return socket.LocalAddr().String(), socket.Close()
		}
	} else {
		var socket net.Listener
		if socket, err = net.Listen("tcp", wanted); err == nil {
			return socket.Addr().String(), socket.Close()
		}
	}
	return "", fmt.Errorf("the command could not serve %s: %w", t.Address, err)
}

// Start resets the implementation and returns a session for one test. A new process gets the environment too.
func (t *Target) Start(ctx context.Context, environment []string) (s *Session, err error) {
	s = newSession(ctx, t)
	if t.server != nil && !t.server.endsWithin(0) {
		s.process, s.address = t.server, t.serverAddress
		return s, nil
	}
	if t.Close(); t.Command == nil {
		return s, nil
	}
	words := t.Command
	if t.IsSocket() {
		if strings.HasSuffix(t.Address, ":0") {
			if s.address, err = t.claim(); err != nil {
				return nil, err
			}
		}
		_, port, _ := net.SplitHostPort(s.address)
		words = nil
		for _, word := range t.Command {
			words = append(words, strings.ReplaceAll(word, "{port}", port))
		}
	}
	command := exec.Command(words[0], words[1:]...)
	command.Env = append(os.Environ(), environment...)
	if !t.IsSocket() {
		return s, s.startPiped(command)
	}
	const startUp = 10 * time.Second
	s.process, err = start(command)
	if s.readyBy = time.Now().Add(startUp); t.KeepRunning {
		t.server, t.serverAddress = s.process, s.address
	}
	return s, err
}

// Close stops a server that was kept running.
func (t *Target) Close() {
	if t.server != nil {
		t.server.stop(0)
		t.server = nil
	}
}
