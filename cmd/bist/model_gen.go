package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"bist/protocol/suite"
)

func newModelGenCommand() *cobra.Command {
	var format, output string
	command := &cobra.Command{
		Use:   "gen FILE",
		Short: "Generate a test suite from a model",
		Long: `Writes the suite to standard output, and its size and guarantee to standard error.

  tour      the shortest walk over every transition
  uio       each transition's target is verified by a unique input/output sequence
  complete  finds every fault of an implementation with up to --extra-states more states
  paths     every feasible path of an activity diagram, with boundary and invalid values`,
		Example: `  bist model gen login.dot --method tour
  bist model gen login.dot --extra-states 1 --format json -o suite.json
  bist model gen handshake.puml --loops 2`,
		Args: cobra.ExactArgs(1),
	}
	options := addModelFlags(command)
	command.Flags().StringVar(&format, "format", "", "the `FORMAT`: text, json or c (default by the output's extension, or text)")
	command.Flags().StringVarP(&output, "output", "o", "", "write the suite to `FILE`")
	command.RunE = func(command *cobra.Command, args []string) error {
		writers := map[string]func(*suite.Suite, io.Writer) error{"text": (*suite.Suite).WriteText, "json": (*suite.Suite).WriteJSON}
		write := writers[cmp.Or(format, map[string]string{".json": "json", ".c": "c"}[filepath.Ext(output)], "text")]
		if write == nil {
			return fmt.Errorf("there is no format %q; the formats are text, json and c", format)
		}
		if err := refuseToOverwrite(output, args[0]); err != nil {
			return err
		}
		_, tests, err := options.generate(args[0], command.ErrOrStderr())
		if err != nil {
			return err
		}
		return writeModelOutput(command, output, func(w io.Writer) error { return write(tests, w) })
	}
	return command
}

// writeModelOutput writes to standard output, or to a file once all of its content is known.
func writeModelOutput(command *cobra.Command, path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(command.OutOrStdout())
	}
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o666)
}
