package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bist/instrument/testmode"
	"bist/testgen"
	"bist/testgen/suite"
)

func init() { commands = append(commands, newGenCommand) }

type genCommand struct {
	flags   *cFlags
	options testgen.Options
	corpora []string
}

func newGenCommand() *cobra.Command {
	c := &genCommand{}
	command := &cobra.Command{
		Use:   "gen PATH...",
		Short: "Generate tests for the branches that no run has taken, and for faults",
		Long: `Generate tests for the branches that no run has taken, and for faults.

bist makes a harness from the types, searches for inputs, and adds to one C file for each source the fewest that take
the branches and would notice a small change to the code. It never changes a test that is there. Each fault gets a test
in the folder "faults", and makes the exit status 1. The code runs behind guards: it cannot write outside a scratch
folder, start programs, signal other processes or use the network. Ctrl-C keeps what was found.`,
		Example: `  bist gen src/
  bist gen parser.c --function parse_line --time 30s
  bist gen parser.c --seed 7 --runs 500000 --jobs 2`,
		Args: needsPaths,
		RunE: c.run,
	}
	c.flags = addCFlags(command)
	flags := command.Flags()
	flags.StringVarP(&c.options.Dir, "output", "o", suite.DefaultDir, "write the tests to `DIR`")
	flags.StringSliceVar(&c.options.Functions, "function", nil, "test only the function `NAME`; may be repeated")
	flags.DurationVar(&c.options.Time, "time", 10*time.Second, "search for at most this `TIME` in all")
	flags.Uint64Var(&c.options.Runs, "runs", 0, "search for `N` runs instead; with the same seed and jobs, the result is the same")
	flags.Func("until", "end a file's search when `N` of its branches are taken, or N%", c.setUntil)
	flags.Uint64Var(&c.options.Seed, "seed", 1, "the `NUMBER` that the random choices start from")
	flags.IntVarP(&c.options.Jobs, "jobs", "j", runtime.GOMAXPROCS(0), "search in `N` processes")
	flags.StringArrayVar(&c.corpora, "corpus", nil, "start from the sample inputs in `DIR`, such as a libFuzzer corpus")
	flags.BoolVar(&c.options.Unguarded, "unguarded", false, "let the code do all that you may, with wild arguments")
	return command
}

func (c *genCommand) setUntil(text string) error {
	number, isPercent := strings.CutSuffix(text, "%")
	amount, err := strconv.ParseFloat(number, 64)
	if c.options.Until = (testgen.Enough{Amount: amount, IsPercent: isPercent}); err == nil && amount > 0 {
		return nil
	}
	return errors.New("give a number of branches, or a share such as 90%")
}

func (c *genCommand) run(command *cobra.Command, paths []string) error {
	if c.options.Jobs < 1 || c.options.Time <= 0 {
		return errors.New("--jobs and --time must be above zero")
	}
	p, mode, err := c.flags.openForTestMode(paths, testmode.Mode{})
	if err != nil {
		return err
	}
	for _, corpus := range c.corpora {
		if err := filepath.WalkDir(corpus, c.addSample); err != nil {
			return fmt.Errorf("--corpus: %w", err)
		}
	}
	tidyingTime.Store(int64(time.Minute))
	display := newGenDisplay(command.ErrOrStderr())
	c.options.Dir, c.options.Progress = p.Abs(c.options.Dir), display.show
	summaries, err := testgen.Generate(command.Context(), p, mode, c.options)
	display.clear()
	status := writeSummaries(command.OutOrStdout(), command.ErrOrStderr(), summaries)
	if err == nil && status != 0 {
		return status
	}
	return err
}

func (c *genCommand) addSample(path string, entry fs.DirEntry, err error) error {
	if err != nil || !entry.Type().IsRegular() {
		return err
	}
	sample, err := os.ReadFile(path)
	c.options.Samples = append(c.options.Samples, sample)
	return err
}
