// Package must ends a benchmark at its first error.
package must

import "log"

// Succeed ends the program if there is an error.
func Succeed(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Have returns a value that came without an error.
func Have[T any](value T, err error) T {
	Succeed(err)
	return value
}
