// Command bist is a built-in self-test toolchain for C.
//
// Each file of this package holds one command: flags in, one call, output out.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// The exit statuses that users rely on.
const (
	statusFindings   exitStatus = 1 // an error finding or a failed gate
	statusIncomplete exitStatus = 2 // bist could not do all of its job
)

// exitStatus ends a command that has already said all that it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// commands holds each command's constructor; a command's file adds its own.
var commands []func() *cobra.Command

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "bist",
		Short: "Built-in self-test for C: faults, uninitialized variables and branch coverage from one build",
		Example: `  bist instrument src/
  gcc -DBIST_TEST bist-out/*.c -o prog && ./prog
  bist report`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	return root
}

func execute() (status exitStatus) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintln(os.Stderr, "bist: a fault in bist itself:", cause)
			status = statusIncomplete
		}
	}()
	tuneMemory()
	ctx := interruptible()
	root := newRootCommand()
	root.SetArgs(withLongStd(root, asCompiler(os.Args[1:])))
	err := root.ExecuteContext(ctx)
	if ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, statusIncomplete)) {
		dieOfSignal(ctx)
	}
	if err != nil && !errors.As(err, &status) {
		fmt.Fprintln(os.Stderr, "bist:", err)
		return statusIncomplete
	}
	return status
}

func main() { os.Exit(int(execute())) }
