package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bist/instrument"
	"bist/instrument/runtimelib"
	"bist/instrument/testmode"
	"bist/internal/atomicfile"
	"bist/preproc"
	"bist/preproc/cflags"
)

// Job is the compilation of one test-mode text.
type Job struct {
	Text    *testmode.Text
	Runtime *runtimelib.Library
	// Standalone puts the runtime into the output, and with Allocator the allocator too if main is there. It is
	// for an object whose link bist may never see.
	Standalone, Allocator bool
	Cache                 []string // the command that stands before the compiler, if any
	Stage                 string   // -c or -S
	Output                string

	grafted bool // the runtime joins the object after the compiler has made it
}

// Source returns the whole of what the compiler is given.
func (j Job) Source() (parts []string, err error) {
	var imports []string
	var runtime, allocator string
	if j.Standalone {
		var failures [3]error
		imports, failures[0] = j.Runtime.Imports()
		if !j.grafted {
			runtime, failures[1] = j.Runtime.StrictRuntimeText()
		}
		if j.Allocator && j.Text.TakesAllocator() {
			allocator, failures[2] = j.Runtime.AllocatorText()
		}
		err = errors.Join(failures[:]...)
	}
	// The marker's 3 makes the rest a system header, where the compiler allows its extensions.
	parts = []string{"# 1 \"<bist>\" 3\n", j.Text.Opening(imports), instrument.Prelude(), "\n"}
	for _, segment := range j.Text.Output.Segments {
		parts = append(parts, segment.Text)
	}
	return append(parts, runtime, allocator), err
}

// scratchFolder makes a folder that has the same name each time, unless that is taken, since ccache hashes the name.
func (j Job) scratchFolder() (string, error) {
	top, err := filepath.Abs(os.TempDir())
	if dir := filepath.Join(top, "bist-unit-"+j.Text.ID); err != nil || os.Mkdir(dir, 0o700) == nil {
		return dir, err
	}
	return os.MkdirTemp(top, "bist-unit-")
}

// Run makes the output.
func (j Job) Run(ctx context.Context) error {
	info, err := os.Lstat(j.Output)
	isFile := j.Output != "-" && (err != nil || info.Mode().IsRegular())
	if j.grafted = j.Standalone && j.Stage == "-c" && isFile && j.Runtime.CanGraft(); j.grafted {
		if err := j.compile(ctx); err != nil {
			return err
		}
		if err := j.Runtime.Graft(j.Output); !errors.Is(err, runtimelib.ErrUnusual) {
			return err
		}
		j.grafted = false
	}
	return j.compile(ctx)
}

// compile compiles the text, by way of a file in a scratch folder.
func (j Job) compile(ctx context.Context) error {
	source := j.Text.Source
	source.Compiler = slices.Concat(j.Cache, source.Compiler)
	dir, err := j.scratchFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// With the source's name, and the folder mapped back, the object tells nothing of the scratch folder.
	path := filepath.Join(dir, filepath.Base(source.Path))
	parts, err := j.Source()
	if err != nil {
		return err
	}
	if err := atomicfile.WriteStrings(path, 0o666, parts...); err != nil {
		return err
	}
	// Link-time optimization would hide the runtime's symbols from the linker until too late.
	return Compiler(ctx, source, slices.Concat(j.sparedPasses(), secondPassFlags(source.Flags), []string{
		"-w", "-fno-lto", "-fdebug-prefix-map=" + dir + "=" + filepath.Dir(source.Path),
		j.Stage, "-x", "c", path, "-o", j.Output,
	}))
}

// sparedPasses turns off those of gcc's passes that find nothing to gain where each few instructions have an asm
// statement or a probe between them. They would take a quarter of its time. Nor need it trace tokens through the checks' macros.
func (j Job) sparedPasses() []string {
	if j.Text.GCCVersion() < 9 || j.Text.Output.Probes.Map.CoverageOnly {
		return nil
	}
	flags := strings.Fields(`-fno-schedule-insns2 -fno-tree-vectorize -fno-ipa-icf -fno-tree-tail-merge -fno-crossjumping
		-fno-gcse -fno-rerun-cse-after-loop -fno-dse -fno-tree-dse -fno-tree-dominator-opts -fno-tree-pta
		-fno-cprop-registers -fno-tree-slsr -fno-tree-pre -fno-code-hoisting -fira-region=one -ftrack-macro-expansion=0`)
	if j.Text.GCCVersion() >= 11 {
		flags = append(flags, "-fno-ipa-modref")
	}
	return flags
}

// secondPassFlags returns the flags that still apply to text that has been preprocessed. -I reaches the assembler too.
func secondPassFlags(flags []string) []string {
	return cflags.Parse(flags).Without(func(a cflags.Argument) bool {
		return a.Role != cflags.Compile && a.Option != "-I" || a.Option == "-pedantic-errors" || strings.HasPrefix(a.Option, "-Werror")
	}).All()
}

// Compiler runs a source's compiler in its folder. If that fails, the error is a preproc.CompilerError.
func Compiler(ctx context.Context, source preproc.Source, arguments []string) error {
	command := source.Command(ctx, arguments)
	var messages strings.Builder
	command.Stdout, command.Stderr = os.Stdout, &messages
	err := command.Run()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && messages.Len() > 0:
		return &preproc.CompilerError{Output: messages.String()}
	case err != nil:
		return fmt.Errorf("cannot run the compiler %s: %w", source.Compiler[0], err)
	}
	return nil
}
