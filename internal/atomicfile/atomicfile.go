// Package atomicfile writes files so that a reader, a crash or a full disk never meets half of one.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces a file in one step, making its folder if need be. It does not wait for the disk: all that bist
// writes can be made again.
func Write(path string, content []byte, mode fs.FileMode) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(dir, ".bist-"+rand.Text()[:12]+".tmp")
	err := os.WriteFile(temporary, content, mode)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		os.Remove(temporary)
		return &fs.PathError{Op: "cannot write", Path: path, Err: errors.Unwrap(err)}
	}
	return nil
}
