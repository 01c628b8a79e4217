package main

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

// recipe is a shell script, recipes/NAME.sh for the Debian source package NAME, which defines functions:
//
//	configure   optional; it and build use $CC and $CFLAGS
//	build
//	check       runs the tests; its output must be that of the plain build
//	instrument  optional: runs bist instrument, after which the program is built in bist-out as well
//
// A line "# needs: PACKAGE..." lists the Debian packages to install first. NAME.toml, if there is one, becomes the
// project's bist.toml: it switches off the true faults, with their evidence.
type recipe struct {
	name, path string
	hasTree    bool
	needs      []string
}

var needsPattern = regexp.MustCompile(`(?m)^# needs: (.*)$`)

func readRecipes(dir string, names []string) ([]recipe, error) {
	if len(names) == 0 {
		files, err := fs.Glob(os.DirFS(dir), "*.sh")
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			names = append(names, strings.TrimSuffix(file, ".sh"))
		}
	}
	var recipes []recipe
	for _, name := range names {
		r := recipe{name: name, path: filepath.Join(dir, name+".sh")}
		text, err := os.ReadFile(r.path)
		if err != nil {
			return nil, err
		}
		r.hasTree = bytes.Contains(text, []byte("\ninstrument()"))
		if needs := needsPattern.FindSubmatch(text); needs != nil {
			r.needs = strings.Fields(string(needs[1]))
		}
		recipes = append(recipes, r)
	}
	return recipes, nil
}

// missing returns the packages that the recipe needs and the machine lacks.
func (r recipe) missing() []string {
	return slices.DeleteFunc(slices.Clone(r.needs), func(name string) bool {
		status, _ := exec.Command("dpkg-query", "-W", "-f", "${Status}", name).Output()
		return bytes.Contains(status, []byte("ok installed"))
	})
}
