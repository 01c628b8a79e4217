package build

import (
	"strings"
	"testing"

	"bist/preproc"
)

func TestFullDiskIsNotBlamedOnBist(t *testing.T) {
	source := preproc.Source{Path: "a.c"}
	rejection := &preproc.CompilerError{Output: "a.c:9:1: fatal error: error writing to /tmp/cc0.s: No space left on device\n"}
	if got := Miscarriage(source, rejection).Error(); !strings.Contains(got, "cannot write its files") {
		t.Errorf("got %q", got)
	}
}
