package faultcases

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Execute runs a command in a folder, which gets its run data too.
func Execute(dir string, timeout time.Duration, command ...string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var out, errs strings.Builder
	c := exec.CommandContext(ctx, command[0], command[1:]...)
	c.Dir, c.Stdout, c.Stderr, c.Env = dir, &out, &errs, append(os.Environ(), "BIST_DIR="+filepath.Join(dir, "data"))
	// A case may never end, and its timeout would die with this process.
	c.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	err = c.Run()
	return out.String(), errs.String(), err
}
