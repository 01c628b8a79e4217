package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	flags   []string
	// workload is a shell command; $PROG is the program, $WORKLOADS our folder, and $TEXT 8 MB of C.
	workload string
}

var programs = []program{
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

// files returns the program's folder, and its sources as they are named there.
func (p program) files(workloads string) (dir string, sources []string, err error) {
	if dir = workloads; p.pkg != "" {
		if dir, err = debian.Source(p.pkg); err != nil {
			return "", nil, err
		}
	}
	for _, pattern := range p.sources {
		if own, ours := strings.CutPrefix(pattern, "+"); ours {
			sources = append(sources, filepath.Join(workloads, own))
			continue
		}
		matches, err := fs.Glob(os.DirFS(dir), pattern)
		if err != nil {
			return "", nil, err
		}
		sources = append(sources, matches...)
	}
	return dir, slices.DeleteFunc(sources, func(path string) bool { return slices.Contains(p.except, filepath.Base(path)) }), nil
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
