package main

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"bist/bench/corpus/recipes"
	"bist/bench/debian"
)

// program is something to build and time.
type program struct {
	name string
	// pkg is its Debian source package, or "" for a workload of ours.
	pkg string
	// sources are patterns within the package, or within bench/workloads if they start with "+".
	sources []string
	except  []string
	flags   []string // for the compiler and, with -l, the link
	// workload is a shell command; $PROG is the program, $WORKLOADS our folder, $TEXT 8 MB of C, and $DOCUMENTS the
	// folder that documents.awk has filled.
	workload string
}

// tuned holds the programs on which the checks were tuned.
var tuned = []program{
	{"lua", "lua5.4", []string{"src/*.c"}, []string{"luac.c"}, []string{"-DLUA_USE_LINUX"}, `$PROG "$WORKLOADS/mixed.lua"`},
	{"bzip2", "bzip2", []string{"*.c"}, []string{"bzip2recover.c", "dlltest.c", "mk251.c", "spewG.c", "unzcrash.c"}, nil,
		`$PROG -c <"$TEXT" >packed && $PROG -dc <packed`},
	{"zlib", "zlib", []string{"*.c", "test/minigzip.c"}, nil, []string{"-I.", "-DHAVE_UNISTD_H"},
		`for level in 1 6 8; do $PROG -$level <"$TEXT" >packed && $PROG -d <packed; done`},
	{"sqlite", "sqlite3", []string{"*.c"}, nil, []string{"-DSQLITE_THREADSAFE=0"}, `$PROG :memory: <"$WORKLOADS/mixed.sql"`},
	{"cjson", "cjson", []string{"cJSON.c", "+json.c"}, nil, []string{"-I."}, `$PROG`},
	{"allocation", "", []string{"+allocation.c"}, nil, nil, `$PROG`},
	{"strings", "", []string{"+strings.c"}, nil, nil, `$PROG`},
	{"threads", "", []string{"+threads.c"}, nil, []string{"-pthread"}, `$PROG`},
}

// packages holds programs of the corpus. Their plain builds there give the generated files.
var packages = []program{
	{"expat", "expat", []string{"expat/lib/xml*.c", "expat/xmlwf/*.c"},
		[]string{"xmltok_impl.c", "xmltok_ns.c", "ct.c", "readfilemap.c", "win32filemap.c", "xmlmime.c"}, []string{"-Iexpat", "-Iexpat/lib"},
		`for round in $(seq 6); do $PROG -n "$DOCUMENTS/xml"; done; $PROG -d . "$DOCUMENTS/xml"; cat xml`},
	{"libyaml", "libyaml", []string{"src/*.c", "tests/example-reformatter.c"}, nil, []string{"-Iinclude", "-Ibuild/include", "-DHAVE_CONFIG_H"},
		`for round in 1 2; do $PROG <"$DOCUMENTS/yaml"; done`},
	{"jansson", "jansson", []string{"src/*.c", "test/bin/json_process.c"}, nil, []string{"-I.", "-Isrc", "-DHAVE_CONFIG_H"},
		`for round in 1 2; do HASHSEED=1 JSON_SORT_KEYS=1 $PROG --env <"$DOCUMENTS/json"; done`},
	{"json-c", "json-c", []string{"*.c", "apps/json_parse.c"}, nil, []string{"-I.", "-Ibuild", "-D_GNU_SOURCE"},
		`for round in 1 2; do $PROG "$DOCUMENTS/json" >printed; done; sed /^maxrss/d printed`},
	{"xz", "xz-utils", []string{"src/liblzma/*/*.c", "src/common/*.c", "src/xz/*.c"},
		[]string{"crc32_small.c", "crc64_small.c", "crc32_tablegen.c", "crc64_tablegen.c", "fastpos_tablegen.c", "price_tablegen.c"},
		strings.Fields(`-pthread -DHAVE_CONFIG_H -DLOCALEDIR="" -UHAVE_SYMBOL_VERSIONS_LINUX -I. -Isrc/common -Isrc/liblzma/api -Isrc/liblzma/common
			-Isrc/liblzma/check -Isrc/liblzma/lz -Isrc/liblzma/rangecoder -Isrc/liblzma/lzma -Isrc/liblzma/delta -Isrc/liblzma/simple`),
		`head -c 2000000 "$TEXT" | $PROG -4 >packed && $PROG -d <packed`},
	{"lz4", "lz4", []string{"lib/*.c", "programs/*.c"}, nil, []string{"-Ilib"},
		`for level in 1 3 9; do $PROG -$level <"$TEXT" >packed && $PROG -d <packed; done`},
	{"fribidi", "fribidi", []string{"lib/*.c", "bin/fribidi-main.c", "bin/getopt*.c"}, nil,
		[]string{"-Ilib", "-Ibuild", "-Ibuild/lib", "-Ibuild/gen.tab", "-DHAVE_CONFIG_H"}, `for round in 1 2 3 4; do $PROG "$DOCUMENTS/text"; done`},
	{"lmdb", "lmdb", []string{"libraries/liblmdb/mdb.c", "libraries/liblmdb/midl.c", "+lmdb.c"}, nil, []string{"-Ilibraries/liblmdb", "-pthread"},
		`rm -f store*; $PROG store`},
	{"lpeg", "lua-lpeg", []string{"*.c", "+lpeg.c"}, nil, []string{"-I/usr/include/lua5.4", "-llua5.4"}, `$PROG "$TEXT"`},
	{"wayland", "wayland", []string{"src/*.c", "build/src/wayland-protocol.c", "+wayland.c"}, []string{"scanner.c"},
		[]string{"-Isrc", "-Ibuild", "-Ibuild/src", "-D_POSIX_C_SOURCE=200809L", "-pthread", "-lffi"}, `$PROG`},
}

// folder returns the folder with the program's sources, which must not be written to.
func (p program) folder(workloads string) (string, error) {
	if p.pkg == "" {
		return workloads, nil
	}
	if !slices.ContainsFunc(packages, func(other program) bool { return other.name == p.name }) {
		return debian.Source(p.pkg)
	}
	recipe, err := recipes.Read(p.pkg)
	if err != nil {
		return "", err
	}
	plain, err := recipes.Build{Recipe: recipe[0], Compiler: "gcc", Jobs: runtime.NumCPU()}.Reference()
	return plain.Dir(), err
}

// files returns the program's folder, and its sources as they are named there.
func (p program) files(workloads string) (dir string, sources []string, err error) {
	if dir, err = p.folder(workloads); err != nil {
		return "", nil, err
	}
	for _, pattern := range p.sources {
		if own, ours := strings.CutPrefix(pattern, "+"); ours {
			sources = append(sources, filepath.Join(workloads, own))
			continue
		}
		matches, err := debian.Files(dir, []string{pattern}, p.except)
		if err != nil {
			return "", nil, err
		}
		sources = append(sources, matches...)
	}
	return dir, sources, nil
}

// peer is a way to build.
type peer struct {
	name  string
	bist  []string // the words after "bist", if it is ours
	flags []string
}

var peers = []peer{
	{"plain", nil, nil},
	{"bist", []string{"cc"}, nil},
	{"asan", nil, []string{"-fsanitize=address"}},
	{"stack", nil, []string{"-fsanitize=address,undefined", "--coverage"}},
	{"gcov", nil, []string{"--coverage"}},
	{"bist-coverage", []string{"cc", "--coverage-only"}, nil},
}
