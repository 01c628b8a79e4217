package faultcases

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestAProgramDiesWithItsParent(t *testing.T) {
	const variable = "FAULTCASES_PARENT_IN"
	if dir := os.Getenv(variable); dir != "" {
		_, _, err := Execute(dir, time.Minute, "sh", "-c", "exec sleep 30 >alive")
		t.Fatal("the program has ended:", err)
	}
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "alive"), 0o666); err != nil {
		t.Fatal(err)
	}
	parent := exec.Command(os.Args[0], "-test.run", t.Name())
	parent.Env = append(os.Environ(), variable+"="+dir)
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	// The pipe opens once the program has started, and ends once it is gone.
	alive, err := os.Open(filepath.Join(dir, "alive"))
	if err = errors.Join(err, parent.Process.Kill()); err != nil {
		t.Fatal(err)
	}
	defer alive.Close()
	_ = parent.Wait()
	killed := time.Now()
	if _, err := io.ReadAll(alive); err != nil || time.Since(killed) > 20*time.Second {
		t.Errorf("the program has outlived its parent by %v (%v)", time.Since(killed), err)
	}
}
