package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

// interruption is the signal that ended a command's context.
type interruption struct{ signal syscall.Signal }

func (i interruption) Error() string { return i.signal.String() }

// tidyingTime is how long a command may take to clean up after Ctrl-C. One that has results to save raises it.
var tidyingTime atomic.Int64

// programHasTerminal is set while Ctrl-C reaches a user's program too, which may have a use for it.
var programHasTerminal atomic.Bool

// interruptible returns a context that Ctrl-C cancels, so that scratch files are deleted. A second one kills at once.
func interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, ending := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(ending) {
			signal.Notify(signals, ending)
		}
	}
	go func() {
		caught := <-signals
		for caught == syscall.SIGINT && programHasTerminal.Load() {
			caught = <-signals
		}
		cancel(interruption{caught.(syscall.Signal)})
		signal.Stop(signals)
		time.Sleep(max(5*time.Second, time.Duration(tidyingTime.Load())))
		dieOfSignal(ctx)
	}()
	return ctx
}

// dieOfSignal ends bist by the signal that it caught, which is how shells and make know to stop too.
func dieOfSignal(ctx context.Context) {
	if caught, ok := errors.AsType[interruption](context.Cause(ctx)); ok {
		signal.Reset(caught.signal)
		_ = syscall.Kill(os.Getpid(), caught.signal)
		time.Sleep(time.Second)
	}
}
