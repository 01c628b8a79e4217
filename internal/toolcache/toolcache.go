// Package toolcache keeps what is dear to make and the same for every project, such as the compiled runtime.
package toolcache

import (
	"os"
	"path/filepath"
	"time"
)

// Variable is the environment variable that moves the cache.
const Variable = "BIST_CACHE"

// unusedFor is how long an entry may lie unused before a new one sweeps it away.
const unusedFor = 30 * 24 * time.Hour

// Entry returns the folder for a key, having had fill make its content if this is the first time. Of many processes
// that ask at once, one fills and the others wait. Where the user has no cache, spare is used.
func Entry(kind, key, spare string, fill func(dir string) error) (string, error) {
	shelf := filepath.Join(root(spare), kind)
	dir := filepath.Join(shelf, key)
	if use(dir) {
		return dir, nil
	}
	lock, err := Lock(filepath.Join(shelf, key+".lock"))
	if err != nil {
		if spare = filepath.Join(spare, kind); shelf == spare {
			return "", err
		}
		shelf, dir = spare, filepath.Join(spare, key)
		if lock, err = Lock(dir + ".lock"); err != nil {
			return "", err
		}
	}
	defer lock.Close()
	if use(dir) {
		return dir, nil
	}
	sweep(shelf)
	work, err := os.MkdirTemp(shelf, key+".")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := fill(work); err != nil {
		return "", err
	}
	if err := os.Chmod(work, 0o755); err != nil {
		return "", err
	}
	return dir, os.Rename(work, dir)
}

func root(spare string) string {
	if dir, err := filepath.Abs(os.Getenv(Variable)); err == nil && os.Getenv(Variable) != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "bist")
	}
	return spare
}

// use reports whether an entry exists, and keeps it from being swept.
func use(dir string) bool {
	info, err := os.Stat(dir)
	if err == nil && time.Since(info.ModTime()) > unusedFor/2 {
		_ = os.Chtimes(dir, time.Time{}, time.Now())
	}
	return err == nil
}

func sweep(shelf string) {
	entries, _ := os.ReadDir(shelf)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unusedFor {
			_ = os.RemoveAll(filepath.Join(shelf, entry.Name()))
		}
	}
}
