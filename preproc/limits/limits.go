// Package limits refuses input that would exhaust memory or the stack, before it can. Each limit is far above what
// real code needs; docs/limits.md states them.
package limits

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"bist/preproc/syntax"
)

const (
	// Bytes bounds a file's preprocessed text.
	Bytes = 64 << 20
	// Memory bounds the preprocessor, which holds a macro's arguments whole while it expands them.
	Memory = 1 << 30
	// Nesting bounds the brackets that are open at once.
	Nesting = 2000
	// Chain bounds what nests without brackets: the operators of one expression, the branches of one else-if chain.
	Chain = 20_000
)

// Error says that a source is past a limit.
type Error struct{ Place, What string }

func (e *Error) Error() string { return e.Place + ": past bist's limits: " + e.What }

// Buffer gathers a preprocessor's output, and fails, which ends the preprocessor, when there is too much.
type Buffer struct {
	text strings.Builder
	full bool
}

func (b *Buffer) Write(p []byte) (int, error) {
	if b.full = b.full || b.text.Len()+len(p) > Bytes; b.full {
		return 0, syscall.EFBIG
	}
	if b.text.Cap()-b.text.Len() < len(p) {
		b.text.Grow(len(p) + 256<<10) // Grow doubles; Write would copy the text many times over
	}
	return b.text.Write(p)
}

func (b *Buffer) String() string { return b.text.String() }

// Exceeded returns an error if the compiler, which said this on a source, met the limit of the buffer or of memory.
func (b *Buffer) Exceeded(path, messages string) error {
	switch {
	case b.full:
		return &Error{path, fmt.Sprintf("it expands to more than %d MB", Bytes>>20)}
	case strings.Contains(messages, ": out of memory") || strings.Contains(messages, "virtual memory exhausted"):
		return &Error{path, "its macros take more memory to expand than the preprocessor may have"}
	}
	return nil
}

// Capped returns a command that runs a compiler within the limit on memory.
func Capped(compiler []string) []string {
	var present syscall.Rlimit
	if _, err := exec.LookPath(compiler[0]); err != nil || syscall.Getrlimit(syscall.RLIMIT_DATA, &present) != nil || present.Cur <= Memory {
		return compiler
	}
	// Go cannot set a limit between fork and exec.
	return slices.Concat([]string{"/bin/sh", "-c", fmt.Sprintf(`ulimit -d %d; exec "$@"`, Memory>>10), "sh"}, compiler)
}

// CheckRoom refuses a text of about so many tokens if a cap on this process's memory leaves no room for them: Go
// cannot recover from running out.
func CheckRoom(path string, tokens int) error {
	const bytesPerToken = 150
	for resource, taken := range map[int]uint64{syscall.RLIMIT_AS: 1600 << 20, syscall.RLIMIT_DATA: 200 << 20} {
		var limit syscall.Rlimit
		if need := uint64(tokens) * bytesPerToken; need > 100<<20 && syscall.Getrlimit(resource, &limit) == nil && taken+need > limit.Cur {
			return &Error{path, fmt.Sprintf("reading it takes about %d MB of memory, and ulimit allows %d MB", (taken+need)>>20, limit.Cur>>20)}
		}
	}
	return nil
}

// Check refuses a unit, which needs only its tokens, that nests too deeply to be read.
func Check(unit *syntax.Unit) error {
	type level struct{ operators, branches int }
	open := make([]level, 1, 64)
	refuse := func(token int, format string, limit int) error {
		return &Error{unit.Position(token).String(), fmt.Sprintf(format, limit)}
	}
	for i := range unit.Tokens {
		t, inner := &unit.Tokens[i], &open[len(open)-1]
		switch {
		case t.Kind == syntax.Word && t.Text == "if":
			if inner.branches++; i == 0 || unit.Tokens[i-1].Text != "else" && unit.Tokens[i-1].Text != ")" {
				inner.branches = 0
			} else if inner.branches > Chain {
				return refuse(i, "more than %d branches in one else-if chain", Chain)
			}
		case t.Kind != syntax.Punctuator:
		case t.Text == "," || t.Text == ";":
			inner.operators = 0
		case t.Text == ")" || t.Text == "]" || t.Text == "}":
			if open = open[:max(1, len(open)-1)]; t.Text == "}" {
				open[len(open)-1].operators = 0
			}
		default:
			if inner.operators++; inner.operators > Chain {
				return refuse(i, "more than %d operators in one expression", Chain)
			}
			if t.Text == "(" || t.Text == "[" || t.Text == "{" {
				if open = append(open, level{}); len(open) > Nesting+1 {
					return refuse(i, "more than %d levels of brackets", Nesting)
				}
			}
		}
	}
	return nil
}
