// Package progress shows how far a long job has come, if standard error is a terminal.
package progress

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Bar counts the steps of a job. It is safe for concurrent use, and its errors do not matter.
type Bar struct{ bar *progressbar.ProgressBar }

// New returns a bar for so many steps. A single step gets none.
func New(label string, steps int) Bar {
	return Bar{progressbar.NewOptions(steps, progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(steps > 1 && term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription(label), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetWidth(30), progressbar.OptionThrottle(50*time.Millisecond))}
}

// Step counts one step. The last one clears the bar.
func (b Bar) Step() { _ = b.bar.Add(1) }

// Clear removes the bar of a job that may have ended early.
func (b Bar) Clear() { _ = b.bar.Finish() }
