package templates_test

import (
	"strings"
	"testing"

	"bist/instrument/build"
)

// The length of sprintf's output is only estimated where the buffer seems ample, so the estimate must never be short.
func TestSprintfIsCutExactlyWhereItDoesNotFit(t *testing.T) {
	program := buildChecked(t, "gcc", nil, []string{"formats.c"})
	for shortfall, argument := range []string{"0", "1"} {
		var stdout, stderr strings.Builder
		outcome, err := program.Run(t.Context(), build.Run{Args: []string{argument}, Stdout: &stdout, Stderr: &stderr})
		if err != nil || outcome.Status != shortfall || stdout.String() != "0 wrong\n" || (stderr.Len() > 0) != (shortfall > 0) {
			t.Errorf("%d bytes short: %v, %v\n%.2000s%.2000s", shortfall, outcome, err, &stdout, &stderr)
		}
	}
}
