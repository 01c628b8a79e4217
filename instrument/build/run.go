package build

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"bist/internal/datadir"
)

// grace is how long a program may outlive the signal to end, and its children may keep its output open.
const grace = 500 * time.Millisecond

// Program is a linked test-mode program.
type Program struct {
	Path    string
	DataDir string
	UnitIDs []string
}

// Run says how to run a program. The zero value gives it no input, drops its output and waits for ever.
type Run struct {
	Args           []string
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Env            []string // NAME=VALUE, added to bist's own environment
	// Options are name=value items that follow the user's BIST_OPTIONS, such as "run=parser".
	Options []string
	DataDir string // absolute, if the run's data is to go elsewhere
	Timeout time.Duration
}

// Outcome is how a run ended.
type Outcome struct {
	Status   int            // the exit status, if Signal is 0
	Signal   syscall.Signal // what killed it
	TimedOut bool
}

// Failed reports whether the run ended in any way but with status 0.
func (o Outcome) Failed() bool { return o != Outcome{} }

func (o Outcome) String() string {
	switch {
	case o.TimedOut:
		return "timed out"
	case o.Signal != 0:
		return fmt.Sprintf("killed by %s (%s)", unix.SignalName(o.Signal), o.Signal)
	}
	return fmt.Sprintf("exit status %d", o.Status)
}

// Command returns the command for a run, not yet started, for a caller that needs pipes of its own. It ends with the
// context; Run.Timeout does not apply.
func (p *Program) Command(ctx context.Context, run Run) *exec.Cmd {
	command := exec.CommandContext(ctx, p.Path, run.Args...)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = run.Dir, run.Stdin, run.Stdout, run.Stderr
	options := []string{os.Getenv("BIST_OPTIONS")}
	for _, option := range run.Options {
		if name, value, _ := strings.Cut(option, "="); strings.ContainsAny(value, ", '") {
			option = name + `="` + value + `"`
		}
		options = append(options, option)
	}
	if run.DataDir == "" {
		run.DataDir = p.DataDir
	}
	command.Env = slices.Concat(os.Environ(),
		[]string{"BIST_OPTIONS=" + strings.TrimSpace(strings.Join(options, " ")), datadir.Variable + "=" + run.DataDir}, run.Env)
	// A group of its own lets a timeout reach the program's children, but only bist's group may read the terminal.
	file, _ := run.Stdin.(*os.File)
	grouped := file == nil || !term.IsTerminal(int(file.Fd()))
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: grouped, Pdeathsig: syscall.SIGKILL}
	command.WaitDelay = grace
	command.Cancel = func() error {
		if grouped {
			return syscall.Kill(-command.Process.Pid, syscall.SIGTERM)
		}
		return command.Process.Signal(syscall.SIGTERM)
	}
	return command
}

// Run runs the program to its end. The error is about starting it, or is the context's.
func (p *Program) Run(ctx context.Context, run Run) (Outcome, error) {
	limited := ctx
	if run.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, run.Timeout)
		defer cancel()
	}
	command := p.Command(limited, run)
	signalled, signal := false, command.Cancel
	command.Cancel = func() error {
		signalled = true
		return signal()
	}
	err := command.Run()
	if signalled && command.SysProcAttr.Setpgid {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
	}
	switch {
	case ctx.Err() != nil:
		return Outcome{}, ctx.Err()
	case signalled || errors.Is(err, context.DeadlineExceeded):
		return Outcome{TimedOut: true}, nil
	case command.ProcessState == nil:
		return Outcome{}, err
	}
	if status := command.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return Outcome{Signal: status.Signal()}, nil
	}
	return Outcome{Status: command.ProcessState.ExitCode()}, nil
}
