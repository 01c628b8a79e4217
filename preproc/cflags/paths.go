package cflags

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Anchored returns the line with its relative paths made absolute, as seen from dir.
func (l Line) Anchored(dir string) Line {
	return l.Respelled(dir, func(path string) string { return path })
}

// Respelled returns the line with each path that is relative to dir replaced by what spell makes of its absolute form.
func (l Line) Respelled(dir string, spell func(absolute string) string) Line {
	respelled := slices.Clone(l)
	for i, a := range respelled {
		path := filepath.Join(dir, a.Value)
		if !a.hasRelativePath() || slices.Contains(searchedOptions, a.Option) && !exists(path) {
			continue
		}
		path = spell(path)
		respelled[i].Value, respelled[i].Words = path, []string{a.Option + path}
		if len(a.Words) == 2 {
			respelled[i].Words = []string{a.Option, path}
		}
	}
	return respelled
}

// A path that starts with = or $SYSROOT is relative to the system root.
func (a Argument) hasRelativePath() bool {
	return (a.Role == Input || slices.Contains(pathOptions, a.Option)) && a.Value != "" && a.Value != "-" &&
		!filepath.IsAbs(a.Value) && a.Value[0] != '=' && !strings.HasPrefix(a.Value, "$SYSROOT")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
