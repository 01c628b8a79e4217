package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var errorLine = regexp.MustCompile(`(?m)^\S+: error: .*$`)

// faultsOf returns the first lines of the faults that gen finds, and that their tests reproduce.
func faultsOf(l *library, plants []plant) ([]string, error) {
	return trial(l, func(w *workspace) ([]string, error) {
		for _, p := range plants {
			text, _ := os.ReadFile(filepath.Join(w.dir, p.file))
			if !strings.Contains(string(text), p.from) {
				return nil, fmt.Errorf("%s does not have %q", p.file, p.from)
			}
			if err := os.WriteFile(filepath.Join(w.dir, p.file), []byte(strings.Replace(string(text), p.from, p.to, 1)), 0o666); err != nil {
				return nil, err
			}
		}
		g, err := w.generate()
		return append(errorLine.FindAllString(g.output, -1), "("+g.String()+")"), err
	})
}

// findPlanted plants all of a library's faults together.
func findPlanted(l *library) (rows string, err error) {
	faults, err := faultsOf(l, l.plants)
	for _, p := range l.plants {
		i := slices.IndexFunc(faults, regexp.MustCompile(p.shows).MatchString)
		rows += fmt.Sprintf("| %s | %q | %s |\n", l.name, p.to, append([]string{"NOT FOUND"}, faults...)[i+1])
	}
	return rows, err
}

func findUnplanted(l *library) (string, error) {
	faults, err := faultsOf(l, nil)
	return fmt.Sprintf("| %s | %s |\n", l.name, strings.Join(faults, "<br>")), err
}
