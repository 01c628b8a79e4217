package report

import (
	"path/filepath"

	"bist/runtime/rundata"
)

// readDeviceLog takes what a microcontroller has sent for a test with the file's name.
func (l *loader) readDeviceLog(path string) {
	test := filepath.Base(path)
	if !l.wantsTest(test) {
		return
	}
	log, err := rundata.ReadDeviceLog(path, func(unitID string) *rundata.Map {
		if u := l.units[unitID]; u != nil {
			return u.Map
		}
		return nil
	})
	if l.note(err); err == nil && !log.Flushed {
		l.Warnings = append(l.Warnings, path+" holds no coverage: the program has not called bist_flush")
	}
	l.stored[test] = append(l.stored[test], l.usable(path, &log.Flags)...)
	for _, f := range log.Findings {
		l.logged = append(l.logged, logged{f, test})
	}
}
