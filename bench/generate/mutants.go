package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bist/testgen/suite"
)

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

// failsInTestMode reports whether bist test fails a test.
func (w *workspace) failsInTestMode() bool {
	_, failed, _ := w.run(*bist, "test")
	return failed
}

// machineCode returns what gcc -O2 makes of a source. No test can kill a mutant that leaves it as it was.
func (w *workspace) machineCode(source string) string {
	code, _, _ := w.run(slices.Concat([]string{"gcc", "-w", "-O2", "-S", "-o", "-", source}, w.flags)...)
	return code
}

// withMutant runs a function while a mutant is in place.
func (w *workspace) withMutant(m mutant, work func(changedLine string)) error {
	path := filepath.Join(w.dir, m.file)
	original, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	lines := strings.Split(string(original), "\n")
	lines[m.line-1] = lines[m.line-1][:m.start] + m.to + lines[m.line-1][m.end:]
	if err = os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o666); err == nil {
		work(strings.TrimSpace(lines[m.line-1]))
	}
	return errors.Join(err, os.WriteFile(path, original, 0o666))
}

// steadySuite returns the files that gen wrote, having seen them pass 20 times at -O0 and -O2.
func (w *workspace) steadySuite() (files []*suite.File, tests int, err error) {
	paths, err := suite.List(filepath.Join(w.dir, suite.DefaultDir))
	if err != nil {
		return nil, 0, err
	}
	for _, path := range paths {
		file, err := suite.Read(path)
		if err != nil {
			return nil, 0, err
		}
		files, tests = append(files, file), tests+len(file.Cases())
	}
	for _, level := range []string{"-O2", "-O0"} {
		if _, passed := w.passes(files, level, "", 20); !passed {
			return nil, 0, fmt.Errorf("the suite does not pass 20 times at %s", level)
		}
	}
	return files, tests, nil
}

func killMutants(l *library) (string, error) {
	return trial(l, func(w *workspace) (string, error) {
		g, err := w.generate()
		if err != nil {
			return "", err
		}
		files, tests, err := w.steadySuite()
		all, tried, killed, checked, same := w.listMutants(g.files), 0, 0, 0, 0
		rand.New(rand.NewPCG(uint64(*seed), 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		originals := map[string]string{}
		for _, source := range w.sources {
			originals[source] = w.machineCode(source)
		}
		for i := 0; i < len(all) && tried < *mutants && err == nil; i++ {
			m := all[i]
			err = w.withMutant(m, func(line string) {
				switch built, passed := w.passes(files, "-O0", m.file, 1); {
				case !built:
					return
				case !passed:
					killed++
				case w.machineCode(m.file) == originals[m.file]:
					same++
				case *checks && w.failsInTestMode():
					checked++
				default:
					log.Printf("survives: %s:%d:%d: %s", m.file, m.line, m.start, line)
				}
				tried++
			})
		}
		return fmt.Sprintf("| %s | %d | %d of %d | %d (%.0f%%) | %d | %d |\n", l.name, tests, tried, len(all), killed, 100*float64(killed)/float64(tried), checked, same), err
	})
}
