package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"bist/instrument/build"
)

// Options says how to run each program.
type Options struct {
	Args    []string
	Stdin   string // a file; empty for bist's own input
	Timeout time.Duration
	// Announce is called before each program starts.
	Announce func(*Program)
}

// Run runs the programs that were built, one after another, on bist's own streams. After an interruption it runs no
// more, and those that it did not reach have no RunName.
func (s *Set) Run(ctx context.Context, options Options) error {
	in, err := newInput(options.Stdin, len(s.Programs))
	if err != nil {
		return err
	}
	// Each run has a name of its own, so that its report shows nothing of earlier ones.
	moment := time.Now().Format("20060102-150405.000")
	for i, program := range s.Programs {
		if program.Err != nil || ctx.Err() != nil {
			continue
		}
		stdin, done, err := in.next()
		if err != nil {
			return err
		}
		options.Announce(program)
		program.RunName = fmt.Sprintf("%s@%s-%d", unsafeInName.ReplaceAllString(filepath.Base(program.Built.Path), "_"), moment, i+1)
		program.Outcome, err = program.Built.Run(ctx, build.Run{
			Args: options.Args, Stdin: stdin, Stdout: os.Stdout, Stderr: os.Stderr, Timeout: options.Timeout,
			Options: []string{"run=" + program.RunName},
		})
		done()
		if ctx.Err() != nil {
			program.Outcome = build.Outcome{Signal: syscall.SIGINT}
		} else if err != nil {
			program.Err = err
		}
	}
	return nil
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_.-]`)
