package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bist/testgen/suite"
)

var errorLine = regexp.MustCompile(`(?m)^\S+: error: .*$`)

// faultsOf returns the first lines of the faults that gen finds, and that their tests reproduce.
func faultsOf(l library, plants []plant) ([]string, error) {
	w, err := l.open()
	if err != nil {
		return nil, err
	}
	for _, p := range plants {
		text, _ := os.ReadFile(filepath.Join(w.dir, p.file))
		if !strings.Contains(string(text), p.from) {
			return nil, fmt.Errorf("%s does not have %q", p.file, p.from)
		}
		if err := os.WriteFile(filepath.Join(w.dir, p.file), []byte(strings.Replace(string(text), p.from, p.to, 1)), 0o666); err != nil {
			return nil, err
		}
	}
	output, err := w.generate("--time", span.String())
	return errorLine.FindAllString(output, -1), err
}

// findPlanted plants all of a library's faults together.
func findPlanted(l library) error {
	faults, err := faultsOf(l, l.plants)
	for _, p := range l.plants {
		shows := regexp.MustCompile(p.shows)
		i := slices.IndexFunc(faults, shows.MatchString)
		fmt.Printf("%s, %q: %s\n", l.name, p.to, append([]string{"NOT FOUND"}, faults...)[i+1])
	}
	fmt.Printf("%s, in all: %q\n", l.name, faults)
	return err
}

func findUnplanted(l library) error {
	faults, err := faultsOf(l, nil)
	fmt.Printf("%s, untouched: %d faults %q\n", l.name, len(faults), faults)
	return err
}

var (
	mutable      = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|/\*.*| (?:==|!=|<=|>=|<|>|&&|\|\||\+|-|\+=|-=) |\b\d+\b`)
	replacements = map[string]string{"==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">", "&&": "||", "||": "&&", "+": "-", "-": "+", "+=": "-=", "-=": "+="}
)

type mutant struct {
	file       string
	line       int
	start, end int
	to         string
}

// listMutants changes each operator and constant in the lines that have run.
func (w *workspace) listMutants(files []fileCoverage) (all []mutant) {
	for _, file := range files {
		text, _ := os.ReadFile(filepath.Join(w.dir, file.File))
		lines := strings.Split(string(text), "\n")
		for _, line := range file.Lines {
			for _, at := range mutable.FindAllStringIndex(lines[line.Line-1], -1) {
				from := strings.TrimSpace(lines[line.Line-1][at[0]:at[1]])
				to := replacements[from]
				if number, err := strconv.Atoi(from); err == nil {
					to = strconv.Itoa(number + 1)
				}
				if to != "" && line.Hits > 0 {
					all = append(all, mutant{file.File, line.Line, at[0], at[1], " " + to + " "})
				}
			}
		}
	}
	return all
}

// passes builds each test file with gcc alone, and runs it some times.
func (w *workspace) passes(level string, times int) (built, passed bool) {
	paths, _ := suite.List(filepath.Join(w.dir, suite.DefaultDir))
	for _, path := range paths {
		file, err := suite.Read(path)
		if err != nil {
			return false, false
		}
		if _, failed, err := w.run(slices.Concat([]string{"gcc", "-w", level, path, "-o", "suite"}, file.Flags.All(), file.Links, []string{"-lm"})...); failed || err != nil {
			return false, false
		}
		for range times {
			if _, failed, err := w.run("env", "BIST_TEST_SECONDS=1", "./suite"); failed || err != nil {
				return true, false
			}
		}
	}
	return len(paths) > 0, len(paths) > 0
}

func killMutants(l library) error {
	w, err := l.open()
	if err != nil {
		return err
	}
	if _, err := w.generate("--time", span.String()); err != nil {
		return err
	}
	for _, level := range []string{"-O0", "-O2"} {
		if _, passed := w.passes(level, 20); !passed {
			return fmt.Errorf("the suite does not pass 20 times at %s", level)
		}
	}
	files, _, err := w.coverage()
	all, tried, killed := w.listMutants(files), 0, 0
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(all)) {
		if tried == *mutants || err != nil {
			break
		}
		m, path := all[i], filepath.Join(w.dir, all[i].file)
		original, _ := os.ReadFile(path)
		lines := strings.Split(string(original), "\n")
		lines[m.line-1] = lines[m.line-1][:m.start] + m.to + lines[m.line-1][m.end:]
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o666); err != nil {
			return err
		}
		if built, passed := w.passes("-O0", 1); built && passed {
			tried++
			fmt.Printf("  survives: %s:%d: %s\n", m.file, m.line, strings.TrimSpace(lines[m.line-1]))
		} else if built {
			tried, killed = tried+1, killed+1
		}
		err = os.WriteFile(path, original, 0o666)
	}
	fmt.Printf("%s: the suite passes 20 times at -O0 and -O2, and kills %d of %d mutants\n", l.name, killed, tried)
	return err
}
