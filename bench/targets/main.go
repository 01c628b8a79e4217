// Command targets scores files of fault cases on each target, and fails unless every score is full.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bist/internal/faultcases"
)

type target struct{ name, compiler, emulator string }

var hosted = []target{
	{"x86-64", "gcc", ""},
	{"x86-64 static", "gcc -static", ""},
	{"musl", "musl-gcc", ""},
	{"musl static", "musl-gcc -static", ""},
	{"i386", "gcc -m32", ""},
	{"aarch64", "aarch64-linux-gnu-gcc-12", "qemu-aarch64 -L /usr/aarch64-linux-gnu"},
	{"s390x", "s390x-linux-gnu-gcc-12", "qemu-s390x -L /usr/s390x-linux-gnu"},
}

// devices returns the bare-metal targets, whose emulator is this program.
func devices() []target {
	self, _ := os.Executable()
	dir, _ := filepath.Abs("bench/targets/device")
	compiler := fmt.Sprintf("arm-none-eabi-gcc -mthumb -specs=rdimon.specs -specs=%s/board.specs %[1]s/board.c -Wl,--section-start=.vectors=0 ", dir)
	return []target{
		{"cortex-m0", compiler + "-mcpu=cortex-m0", self + " -emulate mps2-an385"},
		{"cortex-m3", compiler + "-mcpu=cortex-m3", self + " -emulate mps2-an385"},
		{"cortex-m4f", compiler + "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16", self + " -emulate mps2-an386"},
	}
}

var (
	bare  = flag.Bool("bare", false, "run the bare-metal targets, instead of the hosted ones")
	board = flag.String("emulate", "", "run the command on this board of qemu's, and do nothing else")
	bist  = flag.String("bist", "bist", "the binary to test")
	only  = flag.String("only", "", "run only the targets whose names start with this")
	other = flag.String("cc", "", "run this native compiler, instead of the targets")
	flags = flag.String("cflags", "-O2", "more flags for each compiler")
)

func main() {
	flag.Parse()
	if *board != "" {
		if err := emulate(*board, flag.Args()); err != nil {
			log.Fatal(err)
		}
		return
	}
	failed, targets := false, hosted
	if *bare {
		targets = devices()
	} else if *other != "" {
		targets = []target{{filepath.Base(*other), *other, ""}}
	}
	for _, target := range targets {
		if !strings.HasPrefix(target.name, *only) {
			continue
		}
		for _, path := range flag.Args() {
			fmt.Printf("%-14s %s: ", target.name, path)
			if err := score(path, strings.Fields(target.compiler+" "+*flags), strings.Fields(target.emulator)); err != nil {
				fmt.Println(err)
				failed = true
			}
		}
	}
	if failed || flag.NArg() == 0 {
		os.Exit(1)
	}
}

func score(path string, compiler, emulator []string) error {
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "bist-targets-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	result, err := faultcases.RunUnder(emulator, dir, string(source), *bist, compiler...)
	if err != nil {
		return err
	}
	fmt.Printf("caught %d/%d, false alarms %d/%d\n", result.Faults-len(result.Missed), result.Faults, len(result.FalseAlarms), result.Twins)
	if wrong := slices.Concat(result.Missed, result.FalseAlarms); len(wrong) > 0 {
		return errors.New(strings.Join(wrong, "\n"))
	}
	return nil
}
