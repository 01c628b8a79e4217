package main

import (
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"
)

// step is a shell command, with its name in the table. Status 1, for a finding, counts as success.
type step struct{ name, command string }

// input is something to give commands, which can be made in any size.
type input struct {
	name, unit string
	sizes      []int // each ten times the one before; the last but one is the usual size
	write      func(dir string, size int) error
	steps      []step
}

// timeCommands times each input's steps once in each size, with the runtime compiled beforehand.
func (b *bench) timeCommands(chosen []input) error {
	scratch, err := os.MkdirTemp("", "bist-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	table := newTable("Commands: wall seconds", "small", "usual", "ten times", "growth")
	defer table.Flush()
	warm := input{write: writeFunctions, steps: []step{{command: "bist run main.c; bist gen main.c --runs 1"}}}
	if _, err := b.timeSteps(warm, 1, filepath.Join(scratch, "warm")); err != nil {
		return err
	}
	for _, in := range chosen {
		var columns [][]float64
		for _, size := range in.sizes {
			seconds, err := b.timeSteps(in, size, filepath.Join(scratch, fmt.Sprint(in.name, size)))
			if err != nil {
				return fmt.Errorf("%s of size %d: %w", in.name, size, err)
			}
			columns = append(columns, seconds)
		}
		in.print(table, columns)
	}
	return nil
}

func (b *bench) timeSteps(in input, size int, dir string) (seconds []float64, err error) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := in.write(dir, size); err != nil {
		return nil, err
	}
	for _, s := range in.steps {
		command := commandIn(dir, "", "sh", "-c", s.command+" || [ $? = 1 ]")
		command.Env = append(command.Env, "PATH="+filepath.Dir(b.bist)+":"+os.Getenv("PATH"), fmt.Sprint("SIZE=", size))
		c, _, err := measure(command)
		if err != nil {
			return nil, err
		}
		seconds = append(seconds, c.wall)
	}
	return seconds, nil
}

func (in input) print(table *tabwriter.Writer, columns [][]float64) {
	last := len(columns) - 1
	row := func(name string, cell func(column int) string, growth string) {
		fmt.Fprint(table, name, "\t")
		for column := last - 2; column <= last; column++ {
			if column >= 0 {
				fmt.Fprint(table, cell(column))
			}
			fmt.Fprint(table, "\t")
		}
		fmt.Fprint(table, growth, "\t\n")
	}
	row("== "+in.unit, func(column int) string { return fmt.Sprint(in.sizes[column]) }, "")
	for i, s := range in.steps {
		if s.name != "" {
			row(s.name, func(column int) string { return fmt.Sprintf("%.2f", columns[column][i]) }, fmt.Sprintf("%.1f", columns[last][i]/columns[last-1][i]))
		}
	}
}
