// Package fspath relates paths to folders and to each other.
package fspath

import (
	"os"
	"path/filepath"
	"strings"
)

// From returns a path as seen from a folder, in its clean form.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Program is From for a command's name, which without a slash is looked up on PATH instead.
func Program(dir, name string) string {
	if !strings.Contains(name, "/") {
		return name
	}
	return From(dir, name)
}

// Short returns an absolute path for people: relative to the folder, if it lies within it.
func Short(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// Real follows the symbolic links in as much of an absolute path as exists.
func Real(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(Real(filepath.Dir(path)), filepath.Base(path))
}

// Same reports whether two paths lead to one file that exists.
func Same(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// Ancestors returns an absolute folder and each one above it.
func Ancestors(dir string) []string {
	all := []string{dir}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		all = append(all, filepath.Dir(dir))
	}
	return all
}

// Holds reports whether a path is a folder itself or lies below it. Both are absolute.
func Holds(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
