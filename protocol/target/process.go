package target

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"bist/internal/capture"
)

// process is a program that bist started, in a process group of its own. It dies with bist.
type process struct {
	*exec.Cmd
	log  *capture.Head
	done chan struct{}
	sent []syscall.Signal
}

// start runs a command, and closes the files that were only for it.
func start(command *exec.Cmd, theirs ...*os.File) (*process, error) {
	p := &process{Cmd: command, log: &capture.Head{}, done: make(chan struct{})}
	if p.Stderr = p.log; p.Stdout == nil {
		p.Stdout = p.log
	}
	p.SysProcAttr, p.WaitDelay = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}, 100*time.Millisecond
	err := p.Start()
	for _, f := range theirs {
		f.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the implementation: %w", err)
	}
	go func() {
		_ = p.Wait() // ProcessState says how it ended
		close(p.done)
	}()
	return p, nil
}

func (p *process) endsWithin(wait time.Duration) bool {
	select {
	case <-p.done:
		return true
	default:
	}
	select {
	case <-p.done:
		return true
	case <-time.After(wait):
		return false
	}
}

// stop gives the program some time to end by itself, then asks it to, and then leaves no process of its group.
func (p *process) stop(wait time.Duration) {
	const grace = 500 * time.Millisecond
	if !p.endsWithin(wait) {
		p.signal(syscall.SIGTERM)
		p.endsWithin(grace)
	}
	p.signal(syscall.SIGKILL)
	<-p.done
}

func (p *process) signal(signal syscall.Signal) {
	if !p.endsWithin(0) {
		p.sent = append(p.sent, signal)
	}
	_ = syscall.Kill(-p.Process.Pid, signal) // the group may be gone
}

// outcome says how the program ended, if it did so by itself.
func (p *process) outcome() Outcome {
	o := Outcome{Log: p.log.Take(), Ended: p.endsWithin(0)}
	if !o.Ended {
		return o
	}
	switch status := p.ProcessState.Sys().(syscall.WaitStatus); {
	case status.Signaled() && !slices.Contains(p.sent, status.Signal()):
		o.Crashed, o.Exit = true, fmt.Sprintf("was killed by signal %d (%v)", status.Signal(), status.Signal())
	case status.Exited() && status.ExitStatus() != 0 && p.sent == nil:
		o.Exit = fmt.Sprintf("exited with status %d", status.ExitStatus())
	}
	return o
}
