package toolcache

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"unsafe"
)

// Key returns a short hexadecimal digest of some strings.
func Key(parts ...string) string {
	digest := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(digest, "%d:", len(part))
		digest.Write(unsafe.Slice(unsafe.StringData(part), len(part))) // some are megabytes long, and Write only reads
	}
	return hex.EncodeToString(digest.Sum(nil)[:12])
}

// ProgramStamp returns a string that changes when a program, given as a command would name it, is replaced.
func ProgramStamp(program string) string {
	path, _ := exec.LookPath(program)
	info, err := os.Stat(path)
	if err != nil {
		return program
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
}
