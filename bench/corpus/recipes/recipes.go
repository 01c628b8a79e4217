// Package recipes builds real programs by the shell scripts in this folder. It works from the top of the repository.
package recipes

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Recipe is a shell script, NAME.sh for the Debian source package NAME, which defines functions:
//
//	configure   optional; it and build use $CC and $CFLAGS
//	build
//	check       runs the tests; its output must be that of the plain build
//	instrument  optional: runs bist instrument, after which the program is built in bist-out as well
//
// A line "# needs: PACKAGE..." lists the Debian packages to install first. NAME.toml, if there is one, becomes the
// project's bist.toml: it switches off the true faults, with their evidence.
type Recipe struct {
	Name    string
	HasTree bool // it defines instrument
	path    string
	needs   []string
}

var needsPattern = regexp.MustCompile(`(?m)^# needs: (.*)$`)

// Read returns the recipes of some names, or all.
func Read(names ...string) ([]Recipe, error) {
	dir, err := filepath.Abs("bench/corpus/recipes")
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		files, err := fs.Glob(os.DirFS(dir), "*.sh")
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			names = append(names, strings.TrimSuffix(file, ".sh"))
		}
	}
	var recipes []Recipe
	for _, name := range names {
		r := Recipe{Name: name, path: filepath.Join(dir, name+".sh")}
		text, err := os.ReadFile(r.path)
		if err != nil {
			return nil, err
		}
		r.HasTree = bytes.Contains(text, []byte("\ninstrument()"))
		if needs := needsPattern.FindSubmatch(text); needs != nil {
			r.needs = strings.Fields(string(needs[1]))
		}
		recipes = append(recipes, r)
	}
	return recipes, nil
}

// Missing returns the packages that the recipe needs and the machine lacks.
func (r Recipe) Missing() []string {
	return slices.DeleteFunc(slices.Clone(r.needs), func(name string) bool {
		status, _ := exec.Command("dpkg-query", "-W", "-f", "${Status}", name).Output()
		return bytes.Contains(status, []byte("ok installed"))
	})
}
