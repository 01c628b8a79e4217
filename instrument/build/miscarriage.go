package build

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"bist/preproc"
	"bist/preproc/project"
	"bist/templates"
)

// inOwnTemplate matches an error in the wrapper of a project's own template, which names its entry as its file.
var inOwnTemplate = regexp.MustCompile(`^(template\.\w+ in \S+?):[\d:]+ error: (.*)`)

// Miscarriage words the compiler's rejection of the test-mode text of a source that it accepts.
func Miscarriage(source preproc.Source, rejection error) error {
	lines := strings.Split(rejection.Error(), "\n")
	first := lines[max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "error") }))]
	if own := inOwnTemplate.FindStringSubmatch(first); own != nil {
		if strings.Contains(own[2], templates.Mismatch) {
			own[2] = templates.Mismatch
		}
		return fmt.Errorf("%s: %s does not compile here: %s", project.Name(source), own[1], own[2])
	}
	if slices.ContainsFunc([]error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}, func(cause error) bool {
		return strings.Contains(strings.ToLower(rejection.Error()), cause.Error())
	}) {
		return fmt.Errorf("%s: the compiler cannot write its files: %s", project.Name(source), strings.TrimSpace(first))
	}
	return fmt.Errorf("%s: a fault in bist itself left this file out (the compiler rejects its test-mode text: %s)",
		project.Name(source), strings.TrimSpace(first))
}
