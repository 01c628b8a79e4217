package recipes

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"bist/bench/debian"
	"bist/internal/settings"
	"bist/internal/toolcache"
)

// Build is one way to build one program.
type Build struct {
	Recipe
	Way, Compiler, Level string
	Bist                 string // the binary's absolute path
	Jobs                 int
}

func (b Build) workloads() string { return filepath.Join(b.path, "../../../workloads") }

// Dir returns the folder in which the program is built.
func (b Build) Dir() string {
	compiler := strings.Trim(strings.ReplaceAll(b.Compiler, "/", "-"), "-")
	return filepath.Join(debian.Cache(), "trials", b.Name, fmt.Sprintf("%s-%s-O%s", b.Way, compiler, b.Level))
}

// Scripts holds the steps of each way to build. Those of check come last, and alone write to standard output.
var Scripts = map[string]string{
	"plain":  `{ configure; build; } >&2; check`,
	"cc":     `CC="bist cc $CC"; { configure; build; } >&2; check`,
	"tree":   `{ instrument; cd bist-out; configure; CC="$CC -DBIST_TEST"; CFLAGS="$CFLAGS -DBIST_TEST"; build; } >&2; check`,
	"normal": `{ instrument; cd bist-out; configure; build; } >&2`,
}

// Execute builds and tests in a fresh copy. It leaves the output and the log beside the copy.
func (b Build) Execute() error {
	source, err := debian.Source(b.Name)
	if err == nil {
		err = cmp.Or(debian.Copy(source, b.Dir()), b.copySettings())
	}
	if err != nil {
		return err
	}
	command := exec.Command("sh", "-ec", `exec 2>"$PWD.log" >"$PWD.out"; configure() { :; }; . "$0"; `+Scripts[b.Way], b.path)
	command.Dir = b.Dir()
	command.Env = append(command.Environ(), "CC="+b.Compiler, "CFLAGS=-O"+b.Level, "WORKLOADS="+b.workloads(), fmt.Sprint("JOBS=", b.Jobs),
		fmt.Sprint("MAKEFLAGS=-j", b.Jobs), "PATH="+filepath.Dir(b.Bist)+":"+os.Getenv("PATH"), "LC_ALL=C")
	if err := command.Run(); err != nil {
		return fmt.Errorf("failed (%w): see %s.log", err, b.Dir())
	}
	return nil
}

// copySettings gives the copy its bist.toml, if the recipe has one.
func (b Build) copySettings() error {
	text, err := os.ReadFile(strings.TrimSuffix(b.path, ".sh") + ".toml")
	if os.IsNotExist(err) {
		return nil
	}
	return cmp.Or(err, os.WriteFile(filepath.Join(b.Dir(), settings.FileName), text, 0o666))
}

// Reference makes the plain build, unless this recipe has made it before.
func (b Build) Reference() (Build, error) {
	if b.Way = "plain"; !b.HasTree {
		b.Level = "0" // only its output is compared, which is the same at any level
	}
	text, err := os.ReadFile(b.path)
	if err != nil {
		return b, err
	}
	workloads, _ := filepath.Glob(filepath.Join(b.workloads(), "*"))
	for _, path := range workloads {
		if bytes.Contains(text, []byte(filepath.Base(path))) {
			workload, _ := os.ReadFile(path)
			text = append(text, workload...)
		}
	}
	done := filepath.Join(b.Dir(), "done-"+toolcache.Key(string(text), toolcache.ProgramStamp(b.Compiler)))
	if _, err := os.Stat(done); err == nil {
		return b, b.copySettings()
	}
	if err := b.Execute(); err != nil {
		return b, fmt.Errorf("the plain build %w", err)
	}
	return b, os.WriteFile(done, nil, 0o666)
}
