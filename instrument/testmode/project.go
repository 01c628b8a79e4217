package testmode

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"bist/internal/settings"
	"bist/preproc"
	"bist/preproc/project"
	"bist/templates"
)

var templatesTable = settings.Register[templates.Definitions]("template")

// NewOptions returns the default options under some settings.
func NewOptions(s *settings.Settings, dataDir string) (Options, error) {
	library, err := templates.New(templatesTable.Of(s))
	if err != nil {
		return Options{}, fmt.Errorf("%s: %w", s.Path, err)
	}
	return Options{Settings: s, Templates: library, DataDir: dataDir}, nil
}

// ProjectOptions returns the default options for a project's sources.
func ProjectOptions(p *project.Project) (Options, error) {
	options, err := NewOptions(p.Settings, p.DataDir())
	options.Threads = FlagsShowThreads(p.LinkFlags) || slices.ContainsFunc(p.Sources, showsThreads)
	return options, err
}

// FlagsShowThreads reports whether a compiler's flags ask for threads.
func FlagsShowThreads(flags []string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		return slices.Contains([]string{"-pthread", "-lpthread", "-fopenmp", "-fopenmp=libomp", "-D_REENTRANT"}, flag)
	})
}

// showsThreads looks at the bare text, since every unit needs the answer before any is read. It decides speed alone.
func showsThreads(source preproc.Source) bool {
	text, _ := os.ReadFile(project.AbsPath(source))
	return FlagsShowThreads(source.AllFlags()) || slices.ContainsFunc([]string{"pthread_create", "thrd_create", "pragma omp"},
		func(sign string) bool { return bytes.Contains(text, []byte(sign)) })
}
