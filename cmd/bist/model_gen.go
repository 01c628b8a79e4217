package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"bist/protocol/cfunc"
	"bist/protocol/mapping"
	"bist/protocol/suite"
)

func newModelGenCommand() *cobra.Command {
	var format, output, mappingFile string
	var function cfunc.Function
	command := &cobra.Command{
		Use:   "gen FILE [--function NAME SOURCE...]",
		Short: "Generate a test suite from a model",
		Long: `Writes the suite to standard output, and its size and guarantee to standard error.

  tour      the shortest walk over every transition
  uio       each transition's target is verified by a unique input/output sequence
  complete  finds every fault of an implementation with up to --extra-states more states
  paths     every feasible path of an activity diagram, with boundary and invalid values`,
		Example: `  bist model gen login.dot --method tour
  bist model gen login.dot --extra-states 1 --format json -o suite.json
  bist model gen handshake.puml --loops 2
  bist model gen login.dot --function handle server.c -o bist-tests/login.c`,
		Args: cobra.MinimumNArgs(1),
	}
	options, c := addModelFlags(command), addCFlags(command)
	addFunctionFlags(command, &function, &mappingFile)
	command.Flags().StringVar(&format, "format", "", "the `FORMAT`: text, json or c (default by the output's extension, or text)")
	command.Flags().StringVarP(&output, "output", "o", "", "write the suite to `FILE`")
	command.RunE = func(command *cobra.Command, args []string) error {
		write := (*suite.Suite).WriteText
		switch format = cmp.Or(format, map[string]string{".json": "json", ".c": "c"}[filepath.Ext(output)], "text"); {
		case (function.Name == "") != (len(args) == 1):
			return errors.New("--function and the C files or folders that define it go together")
		case format == "c":
			writer, err := newCSuite(command, c, function, mappingFile, output, args[1:])
			if err != nil {
				return err
			}
			write = writer.Write
		case function.Name+function.Init+mappingFile != "":
			return errors.New("--function, --init and --map are for --format c")
		case format == "json":
			write = (*suite.Suite).WriteJSON
		case format != "text":
			return fmt.Errorf("there is no format %q; the formats are text, json and c", format)
		}
		if err := refuseToOverwrite(output, append(args, mappingFile)...); err != nil {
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

func newCSuite(command *cobra.Command, c *cFlags, function cfunc.Function, mappingFile, output string, paths []string) (*cfunc.Suite, error) {
	m, err := mapping.Load(mappingFile)
	if err != nil || len(paths) == 0 {
		return cfunc.NewSuite(m, command.ErrOrStderr()), err
	}
	sources, err := c.open(paths)
	if err != nil {
		return nil, err
	}
	writer := cfunc.NewSuite(m, command.ErrOrStderr())
	return writer, writer.Call(command.Context(), function, sources, output)
}
