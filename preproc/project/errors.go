package project

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"bist/preproc"
)

// Rejected reports whether an error is the compiler's verdict on a source.
func Rejected(err error) bool {
	_, rejected := errors.AsType[*preproc.CompilerError](err)
	return rejected
}

// PrintErrors writes each different error among the results once, and returns how many sources failed.
func PrintErrors[T any](w io.Writer, results []Result[T]) (failed int) {
	said := map[string]bool{}
	for _, result := range results {
		if result.Err == nil {
			continue
		}
		failed++
		message := "bist: " + result.Err.Error()
		switch {
		case errors.Is(result.Err, context.Canceled):
			continue
		case Rejected(result.Err):
			message = result.Err.Error()
			if strings.Contains(message, "No such file or directory") || strings.Contains(message, "file not found") {
				message += "\nbist: name a missing header's folder with -I, or build once with \"bist cc\" to record the flags"
			}
		case errors.Is(result.Err, exec.ErrNotFound):
			message += "\nbist: install gcc or clang, or name the compiler with --cc"
		}
		if !said[message] {
			said[message] = true
			fmt.Fprintln(w, message)
		}
	}
	return failed
}
