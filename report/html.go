package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bist/internal/atomicfile"
	"bist/internal/diagnostic"
	"bist/internal/finding"
	"bist/internal/prose"
)

//go:embed web
var web embed.FS

var pageTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"text": diagnostic.Printable, "prose": withCode, "plural": prose.Count, "grade": Tally.grade,
		"width":    func(t Tally) int { return 100 * t.Covered / max(t.Total, 1) },
		"complete": func(t Totals) bool { return !slices.ContainsFunc(t[:], func(t Tally) bool { return t.Rate() < 1 }) },
		"measure":  func(i int) Measure { return Measure(i) },
	}).ParseFS(web, "web/*.html"))
})

// signature is in every page, and tells that a file may be replaced.
const signature = `<meta name="generator" content="bist">`

// site is an HTML report: an overview, and beside it a folder with a page for each file.
type site struct {
	*Report
	Overview, Folder string // their names, as parts of a URL
	pages            map[string]string
	findings         []findingView
}

// findingView is a finding as a page shows it. Its links lead from within the folder.
type findingView struct {
	Finding
	Place   placeView
	Steps   []stepView
	Remarks []string
	Advice  string
}

type stepView struct {
	placeView
	Message string
}

type placeView struct{ Name, Link, Source string }

// WriteHTML writes the pages into a folder, or beside a file whose name ends in .html, and returns the overview's path.
func (r *Report) WriteHTML(path string) (string, error) {
	overview, folder := filepath.Join(path, "index.html"), filepath.Join(path, "pages")
	if stem, isFile := strings.CutSuffix(path, ".html"); isFile {
		overview, folder = path, stem+"-pages"
	}
	s := &site{Report: r, Overview: urlOf(overview), Folder: urlOf(folder), pages: map[string]string{}}
	if err := clearSite(overview, folder); err != nil {
		return "", err
	}
	for _, file := range r.Files {
		if file.Source != nil {
			s.pages[file.Path] = pageName(file.Name)
		}
	}
	s.findings = mapped(r.Findings, s.viewOf)
	err := inParallel(len(r.Files), func(i int) error {
		if file := r.Files[i]; file.Source != nil {
			return s.filePage(file).write(filepath.Join(folder, s.pages[file.Path]))
		}
		return nil
	})
	for _, name := range []string{"report.css", "report.js"} {
		content, _ := web.ReadFile("web/" + name)
		err = errors.Join(err, atomicfile.WriteOutput(filepath.Join(folder, name), content))
	}
	return overview, errors.Join(err, writePage(overview, "overview.html", s))
}

func urlOf(path string) string { return "./" + url.PathEscape(filepath.Base(path)) }

var (
	unsafeInName = regexp.MustCompile(`[^\w.-]+`)
	ownName      = regexp.MustCompile(`^(report\.(css|js)|.*\.[0-9a-f]{12}\.html(\.\d+\.js)?)$`)
)

func pageName(name string) string {
	base, sum := unsafeInName.ReplaceAllString(filepath.Base(name), "_"), sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.100s.%x.html", base, sum[:6])
}

// clearSite removes the pages of an earlier report, and refuses to replace anything else.
func clearSite(overview, folder string) error {
	old, err := os.ReadFile(overview)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(old) > 0 && !bytes.Contains(old, []byte(signature)) {
		return fmt.Errorf("%s is not a report of bist's, so it stays: choose another place with -o", overview)
	}
	entries, _ := os.ReadDir(folder)
	if len(old) == 0 && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !ownName.MatchString(entry.Name()) }) {
		return fmt.Errorf("%s is not part of a report of bist's, so it stays: choose another place with -o", folder)
	}
	for _, entry := range entries {
		if ownName.MatchString(entry.Name()) {
			if err := os.Remove(filepath.Join(folder, entry.Name())); err != nil {
				return err
			}
		}
	}
	return os.MkdirAll(folder, 0o777)
}

func writePage[T any](path, name string, data T) error {
	var page bytes.Buffer
	if err := pageTemplates().ExecuteTemplate(&page, name, data); err != nil {
		return err
	}
	return atomicfile.WriteOutput(path, page.Bytes())
}

// Place describes a position for a page.
func (s *site) Place(at finding.Position) placeView {
	view := placeView{Name: fmt.Sprintf("%s:%d", s.Name(at.File), at.Line)}
	if line, known := s.sourceLine(at); known {
		view.Source = fmt.Sprintf("%.200s", strings.TrimSpace(line))
		if page := s.pages[at.File]; page != "" {
			view.Link = fmt.Sprintf("%s#L%d", page, at.Line)
		}
	}
	return view
}

func (s *site) viewOf(f Finding) findingView {
	return findingView{
		Finding: f, Place: s.Place(f.Position), Remarks: f.remarks(), Advice: diagnostic.Hint(f.Finding),
		Steps: mapped(f.Notes, func(note finding.Note) stepView { return stepView{s.Place(note.Position), note.Message} }),
	}
}

// The rest is for the overview's template.

func (s *site) Title() string               { return filepath.Base(s.Root) }
func (s *site) Page(file *File) string      { return s.pages[file.Path] }
func (s *site) FindingViews() []findingView { return s.findings }
func (s *site) Notices() []string           { return slices.Concat(s.Skipped, s.Warnings) }

func (s *site) FindingsIn(file *File) (views []findingView) {
	for _, view := range s.findings {
		if view.File == file.Path {
			views = append(views, view)
		}
	}
	return views
}

// FaultyVariables returns the rows of the variable table that are, or may be, used uninitialized.
func (s *site) FaultyVariables() template.HTML {
	var rows strings.Builder
	for _, file := range s.Files {
		for _, v := range file.Variables {
			if v.Faulty {
				place := s.Place(v.Position)
				writeVariable(&rows, v, place.Link, place.Name)
			}
		}
	}
	return template.HTML(rows.String())
}

var codeInProse = regexp.MustCompile("`([^`]*)`")

// withCode returns a message as HTML, with what it has in backticks set as code.
func withCode(text string) template.HTML {
	return template.HTML(codeInProse.ReplaceAllString(escaped(text), "<code>$1</code>"))
}

func escaped(text string) string { return template.HTMLEscapeString(diagnostic.Printable(text)) }
