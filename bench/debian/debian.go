// Package debian fetches real programs' sources into a cache, for the corpus and the benchmarks.
package debian

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"bist/internal/toolcache"
)

// Cache returns the folder for downloads and builds: $BIST_CORPUS, or one in the user's cache.
func Cache() string {
	if dir, err := filepath.Abs(os.Getenv("BIST_CORPUS")); err == nil && os.Getenv("BIST_CORPUS") != "" {
		return dir
	}
	dir, _ := os.UserCacheDir()
	return filepath.Join(dir, "bist-corpus")
}

// fetch downloads and unpacks a source package into $2, without Debian's patches, many of which tie a program to
// Debian's packaging. The private list takes its mirror and release from the system's own.
const fetch = `
mkdir -p apt/lists/partial downloads sources
apt="-o Dir::Etc::SourceList=$PWD/apt/sources.list -o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists=$PWD/apt/lists
     -o Dir::Cache=$PWD/apt -o APT::Sandbox::User=$(id -un) -qq"
if [ ! -s apt/sources.list ]; then
    apt-get indextargets --format 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main' \
        'Origin: Debian' "Codename: $(. /etc/os-release && echo "$VERSION_CODENAME")" 'Identifier: Packages' | sort -u >apt/sources.list
    [ -s apt/sources.list ] || { echo "this needs Debian, after apt-get update"; exit 1; }
    apt-get $apt update || { rm apt/sources.list; exit 1; }
fi
rm -rf "downloads/$1" "$2" && mkdir "downloads/$1" && cd "downloads/$1"
apt-get $apt source --download-only --only-source "$1"
dpkg-source --no-check --skip-patches -x ./*.dsc "$2"
`

// amalgamate turns SQLite's sources into the four files that its users compile.
const amalgamate = `
mkdir "$2.build" && cd "$2.build" && "$2/configure" --disable-tcl && make sqlite3.c shell.c
rm -rf "$2" && mkdir "$2" && cp sqlite3.c sqlite3.h sqlite3ext.h shell.c "$2" && rm -rf "$2.build"
`

// Source returns the folder of a source package, which must not be written to.
func Source(name string) (string, error) {
	dir := filepath.Join(Cache(), "sources", name)
	lock, err := toolcache.Lock(dir + ".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	script := fetch
	if name == "sqlite3" {
		script += `rm -rf "$2.build"` + amalgamate
	}
	command := exec.Command("sh", "-ec", script, "fetch", name, dir+".new")
	command.Dir = Cache()
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot fetch %s: %w\n%s", name, err, output)
	}
	return dir, os.Rename(dir+".new", dir)
}

// Copy makes a fresh copy of a folder. It keeps the files' times, which makefiles rely on.
func Copy(from, to string) error {
	if err := errors.Join(os.RemoveAll(to), os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	if output, err := exec.Command("cp", "-a", from, to).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// Files returns those in a folder that match some patterns, but for the ones with some base names.
func Files(dir string, patterns, except []string) (files []string, err error) {
	for _, pattern := range patterns {
		matches, err := fs.Glob(os.DirFS(dir), pattern)
		if err != nil {
			return nil, err
		}
		files = append(files, matches...)
	}
	return slices.DeleteFunc(files, func(path string) bool { return slices.Contains(except, filepath.Base(path)) }), nil
}
