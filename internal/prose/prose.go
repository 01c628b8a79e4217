// Package prose words numbers and lists for messages.
package prose

import (
	"fmt"
	"strings"
)

// Count spells a number of things whose plural ends in "s".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Some lists the first few names and counts the rest.
func Some(names []string) string {
	const shown = 8
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
