package render

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"bist/preproc/cflags"
	"bist/testgen/ctext"
	"bist/testgen/harness"
	"bist/testgen/suite"
)

var linkComment = regexp.MustCompile(`bist:link .*`)

// File is the tests of one source, as they are to be added to what a file has.
type File struct {
	Harness   *harness.Harness
	Path      string // absolute
	Existing  string
	LinkFlags []string
	Cases     []*Case
	Faults    bool
}

func (f *File) relative(path string) string {
	if relative, err := filepath.Rel(filepath.Dir(f.Path), path); err == nil {
		return relative
	}
	return path
}

// flags returns those that decide what the home source means, with paths as seen from the file.
func (f *File) flags() (words []string) {
	source := f.Harness.Home.Source
	for _, argument := range cflags.Parse(slices.Concat(source.Flags, f.LinkFlags)).Anchored(source.Dir) {
		word := argument.Words[0]
		switch {
		case strings.HasPrefix(word, "-W") && argument.Role != cflags.Link, strings.HasPrefix(word, "-O"), strings.HasPrefix(word, "-g"), strings.HasPrefix(word, "-pedantic"):
		case filepath.IsAbs(argument.Value) && !strings.HasPrefix(argument.Value, "/usr/"):
			for _, word := range argument.Words {
				words = append(words, strings.Replace(word, argument.Value, f.relative(argument.Value), 1))
			}
		default:
			words = append(words, argument.Words...)
		}
	}
	return words
}

func (f *File) links() (paths []string) {
	for _, u := range f.Harness.Linked[1:] {
		paths = append(paths, f.relative(u.Path()))
	}
	return paths
}

func (f *File) include() string { return "#include \"" + f.relative(f.Harness.Home.Path()) + "\"\n" }

func (f *File) opening() string {
	home := f.Harness.Home
	purpose := "The expected results are those that it gave then: read them, and change what is wrong."
	if f.Faults {
		purpose = "Each fails under `bist test` until its fault is mended."
	}
	command := shellquote.Join(slices.Concat([]string{"gcc"}, cflags.Parse(f.flags()).SourceFlags(), []string{filepath.Base(f.Path)}, f.links(),
		cflags.Parse(f.flags()).Words(cflags.Link, cflags.Input), []string{"-lm"})...)
	text := fmt.Sprintf("/* Tests of %s, made by bist gen, which only ever adds to this file.\n * %s\n * Without bist, in this folder: %s && ./a.out */\n",
		ctext.Comment(f.relative(home.Path())), purpose, ctext.Comment(command))
	if flags := f.flags(); len(flags) > 0 {
		text += "/* bist:flags " + shellquote.Join(flags...) + " */\n"
	}
	for _, file := range home.Files {
		if filepath.Base(file.Path) == "bist.h" && !strings.Contains(text, "bist.h\"") {
			text += "#include \"" + f.relative(file.Path) + "\"\n"
		}
	}
	header := suite.HeaderName
	if f.Faults {
		header = "../" + header
	}
	return text + "#include \"" + header + "\"\n" + home.RenameMain("bist_main") + f.include()
}

// Text returns the file, and the statement on each line that has one of the new ones.
func (f *File) Text() (string, map[int]*Statement) {
	h, text := f.Harness, f.Existing
	if text == "" {
		text = f.opening()
	} else if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	has := func(piece string) bool { return strings.Contains(strings.ReplaceAll(text, "\r\n", "\n"), piece) }
	beforeSource := func(lines string) {
		if include := strings.TrimSuffix(f.include(), "\n"); !has(lines) {
			text = strings.Replace(text, include, lines+include, 1)
		}
	}
	linked := strings.Join(linkComment.FindAllString(text, -1), "")
	if links := slices.DeleteFunc(f.links(), func(path string) bool { return strings.Contains(linked, shellquote.Join(path)) }); len(links) > 0 {
		beforeSource("/* bist:link " + shellquote.Join(links...) + " */\n")
	}
	definitions := h.AbsentObjects(h.Home)
	for _, stub := range h.Stubs {
		if stub.Missing {
			definitions = append(definitions, stub.Definition(true))
		}
	}
	for _, c := range f.Cases {
		definitions = append(definitions, c.needs...)
	}
	if slices.ContainsFunc(f.Cases, func(c *Case) bool { return c.needsStandIns }) {
		pragmas, standIns := h.Home.StandIns()
		beforeSource(pragmas)
		definitions = append(definitions, standIns...)
	}
	for _, definition := range definitions {
		// The user may have changed its body.
		if first, _, _ := strings.Cut(definition, "\n"); !has(first) {
			text += "\n" + definition
		}
	}
	lines, statements := strings.Split(text, "\n"), map[int]*Statement{}
	for _, c := range f.Cases {
		lines = append(lines, strings.Split("/* "+strings.Join(c.Comment, "\n * ")+" */", "\n")...)
		lines = append(lines, "BIST_CASE("+c.Name+") {")
		for _, s := range c.Statements {
			if s.text() != "" {
				lines = append(lines, "    "+s.text())
				statements[len(lines)] = s
			}
		}
		lines = append(lines, "}", "")
	}
	return strings.Join(lines, "\n"), statements
}
