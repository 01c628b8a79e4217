package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"bist/runtime/rundata"
)

// emulate runs a program on one of qemu's boards, and shows what it sends as a hosted program would.
func emulate(board string, command []string) error {
	const log = "uart.txt"
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	qemu := exec.CommandContext(ctx, "qemu-system-arm", "-M", board, "-display", "none", "-serial", "file:"+log, "-kernel", command[0],
		"-semihosting-config", "enable=on,arg="+strings.Join(command, ",arg="))
	qemu.Stdout, qemu.Stderr, qemu.SysProcAttr = os.Stdout, os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	failure := qemu.Run()
	if filepath.Base(command[0]) == "plain" {
		return failure
	}
	sent, err := rundata.ReadDeviceLog(log, func(unitID string) *rundata.Map {
		m, _ := rundata.ReadMap(rundata.MapPath(os.Getenv("BIST_DIR"), unitID))
		return m
	})
	for _, f := range sent.Findings {
		f.File, failure = filepath.Base(f.File), errors.New("the program has sent a finding")
		fmt.Fprintln(os.Stderr, f)
		for _, note := range f.Notes {
			fmt.Fprintf(os.Stderr, "%s: note: %s\n", note.Position, note.Message)
		}
	}
	return errors.Join(failure, err)
}
