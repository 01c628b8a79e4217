// Package bare holds the runtime for microcontrollers, which needs no OS, file system or heap.
//
// Objects stay where they are and calls are left alone, so only the checks that need no object table remain. The
// device knows a site by its number alone; rundata puts its log into words.
package bare

import _ "embed"

// Checks follows the hosted checks in a unit's text, and replaces those that a device cannot make.
//
//go:embed c/checks.h
var Checks string

// Runtime is the source of the whole runtime.
//
//go:embed c/runtime.c
var Runtime string

// IsTarget reports whether a compiler builds for Cortex-M without an OS, given the body of each predefined macro.
func IsTarget(macro func(name string) string) bool {
	return (macro("__ARM_ARCH_PROFILE") == "77" || macro("__ARM_ARCH_PROFILE") == "'M'") && macro("__linux__") == ""
}
