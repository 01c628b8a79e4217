// Package atomicfile writes files so that a reader, a crash or a full disk never meets half of one.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// Write replaces a file in one step, making its folder if need be. It does not wait for the disk: all that bist
// writes can be made again.
func Write(path string, content []byte, mode fs.FileMode) error {
	return Fill(path, mode, func(file *os.File) error {
		_, err := file.Write(content)
		return err
	})
}

// WriteOutput is Write for a path that a user has named, which may be a link, or a device such as /dev/stdout.
func WriteOutput(path string, content []byte) error {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return Write(path, content, 0o666)
	case info.Mode().IsRegular() && unix.Access(path, unix.W_OK) == nil && unix.Access(filepath.Dir(path), unix.W_OK) == nil:
		return Write(path, content, info.Mode().Perm())
	}
	return os.WriteFile(path, content, 0o666)
}

// Fill is Write for content that a function writes.
func Fill(path string, mode fs.FileMode, fill func(*os.File) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(dir, ".bist-"+rand.Text()[:12]+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		err = cmp.Or(fill(file), file.Close())
	}
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		os.Remove(temporary)
		// The temporary file's name would mean nothing to the user.
		if cause, ok := errors.AsType[syscall.Errno](err); ok {
			err = cause
		}
		return &fs.PathError{Op: "cannot write", Path: path, Err: err}
	}
	return nil
}

// WriteStrings is Write for text in parts.
func WriteStrings(path string, mode fs.FileMode, parts ...string) error {
	return Fill(path, mode, func(file *os.File) error {
		out := bufio.NewWriterSize(file, 1<<16)
		for _, part := range parts {
			_, _ = out.WriteString(part) // Flush repeats the error
		}
		return out.Flush()
	})
}
