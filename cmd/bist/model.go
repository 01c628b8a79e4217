package main

import (
	"bytes"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"bist/internal/atomicfile"
	"bist/internal/diagnostic"
	"bist/internal/fspath"
	"bist/protocol"
	"bist/protocol/cfunc"
	"bist/protocol/suite"
)

func init() { commands = append(commands, newModelCommand) }

func newModelCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "model",
		Short: "Protocol conformance tests from a state machine or an activity diagram",
		Long: `A model is a Mealy or Moore machine in Graphviz DOT, several communicating machines as DOT clusters,
or an activity diagram in PlantUML.`,
		Example: `  bist model gen login.dot
  bist model run login.dot -- ./server
  bist model draw login.dot --run -o run.svg`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(newModelGenCommand(), newModelRunCommand(), newModelDrawCommand())
	return command
}

// modelFlags holds the flags that say which suite a model gives.
type modelFlags struct {
	protocol.Options
	otherwise string
}

func addOtherwise(command *cobra.Command, value *string) {
	command.Flags().StringVar(value, "otherwise", "", "an input that a state does not list gives this `OUTPUT` (- for none) and changes nothing")
}

func addModelFlags(command *cobra.Command) *modelFlags {
	m := &modelFlags{}
	flags := command.Flags()
	flags.StringVarP((*string)(&m.Method), "method", "m", "",
		"the `METHOD`: tour, uio, complete or paths (default complete for a machine, uio for several, paths for a diagram)")
	flags.IntVarP(&m.ExtraStates, "extra-states", "k", 0, "complete: allow for `K` more states than the model has")
	flags.IntVar(&m.Loops, "loops", 1, "paths: repeat each loop up to `N` times")
	flags.IntVar(&m.MaxPaths, "max-paths", 10_000, "paths: give up beyond `N` paths")
	addOtherwise(command, &m.otherwise)
	return m
}

// generate returns a model and its suite, after writing its warnings and its summary.
func (m *modelFlags) generate(path string, stderr io.Writer) (*protocol.Model, *suite.Suite, error) {
	loaded, err := protocol.Load(path, m.otherwise)
	if err != nil {
		return nil, nil, err
	}
	tests, err := loaded.Generate(m.Options)
	if err != nil {
		return nil, nil, err
	}
	for _, warning := range tests.Warnings {
		fmt.Fprintln(stderr, diagnostic.Printable(warning.String()))
	}
	fmt.Fprintln(stderr, tests.Summary())
	return loaded, tests, nil
}

// refuseToOverwrite keeps an output from landing on a file that the command reads.
func refuseToOverwrite(output string, inputs ...string) error {
	for _, input := range inputs {
		if fspath.Same(output, input) {
			return fmt.Errorf("writing to %s would overwrite the input %s", output, input)
		}
	}
	return nil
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
	return atomicfile.WriteOutput(path, content.Bytes())
}

func addFunctionFlags(command *cobra.Command, function *cfunc.Function, mappingFile *string) {
	command.Flags().StringVar(&function.Name, "function", "", "test the C function `NAME`, which the SOURCE files or folders define")
	command.Flags().StringVar(&function.Init, "init", "", "call the C function `NAME` at the start of each test")
	command.Flags().StringVar(mappingFile, "map", "", "the mapping `FILE` from symbols to bytes (default one line of text a symbol)")
}
