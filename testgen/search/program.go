package search

import (
	"context"
	"embed"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bist/instrument/build"
	"bist/instrument/runtimelib"
	"bist/internal/toolcache"
	"bist/preproc"
	"bist/testgen/harness"
	"bist/testgen/suite"
)

//go:embed c
var sources embed.FS

// wrapped lists the C library's functions that the engine stands in for.
var wrapped = []string{"malloc", "calloc", "realloc", "free", "strdup", "fopen", "fclose", "exit", "_exit", "atexit", "__assert_fail"}

// LinkFlags returns what a builder needs to link the engine.
func LinkFlags() []string { return []string{"-Wl,--wrap=" + strings.Join(wrapped, ",--wrap=")} }

// Sources returns the engine's files by name, with the headers that it includes.
func Sources() map[string]string {
	files := suite.Parts()
	for name, text := range runtimelib.Sources() {
		if filepath.Ext(name) == ".h" {
			files[name] = text
		}
	}
	entries, _ := fs.ReadDir(sources, "c")
	for _, entry := range entries {
		text, _ := sources.ReadFile("c/" + entry.Name())
		files[entry.Name()] = string(text)
	}
	files["first.c"] = "char bist_data_start[1] = {1}, bist_bss_start[1] = {0};\n"
	files["last.c"] = "char bist_data_end[1] = {1}, bist_bss_end[1] = {0};\n"
	return files
}

// Engine compiles the engine, unless the cache has it, and returns its folder.
func Engine(ctx context.Context, compiler []string, spare string) (string, error) {
	files := Sources()
	key := slices.Concat(compiler, []string{toolcache.ProgramStamp(compiler[0])})
	for _, name := range slices.Sorted(maps.Keys(files)) {
		key = append(key, name, files[name])
	}
	return toolcache.Entry("engine", toolcache.Key(key...), spare, func(dir string) error {
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				return err
			}
		}
		return build.Compiler(ctx, preproc.Source{Dir: dir, Compiler: compiler},
			[]string{"-std=gnu11", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE", "-O2", "-g1", "-fPIE", "-w", "-c", "engine.c", "first.c", "last.c"})
	})
}

// Link makes the program that searches with a harness. objects holds its linked units, in order.
func Link(ctx context.Context, builder *build.Builder, engine string, h *harness.Harness, objects []*build.Object) (*build.Program, error) {
	dir, err := os.MkdirTemp(builder.Dir(), "")
	if err != nil {
		return nil, err
	}
	home := objects[0].Source
	inEngine := func(name string) *build.Object { return &build.Object{Source: home, Path: filepath.Join(engine, name)} }
	compile := func(name, text string) (*build.Object, error) {
		source := preproc.Source{Path: filepath.Join(dir, name), Dir: dir, Compiler: home.Compiler, Flags: []string{"-std=gnu11", "-fno-builtin", "-I" + engine}}
		if err := os.WriteFile(source.Path, []byte(text), 0o666); err != nil {
			return nil, err
		}
		return builder.CompilePlain(ctx, source)
	}
	table, err := compile("table.c", "#include \"table.h\"\n"+h.Table())
	if err != nil {
		return nil, err
	}
	// What lies between the marks is put back after each run.
	all := append([]*build.Object{inEngine("first.o")}, objects...)
	if absent := h.AbsentObjects(nil); len(absent) > 0 {
		object, err := compile("absent.c", strings.Join(absent, ""))
		if err != nil {
			return nil, err
		}
		all = append(all, object)
	}
	return builder.Link(ctx, append(all, inEngine("last.o"), table, inEngine("engine.o"))...)
}
