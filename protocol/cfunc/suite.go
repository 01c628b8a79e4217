package cfunc

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"bist/internal/cstring"
	"bist/internal/prose"
	"bist/preproc"
	"bist/preproc/cflags"
	"bist/preproc/project"
	"bist/preproc/syntax"
	"bist/protocol/mapping"
	"bist/protocol/suite"
	"bist/testgen/ctext"
)

//go:embed c/replies.c
var repliesSource string

// Suite writes tests as C for "bist test".
type Suite struct {
	mapping *mapping.Mapping
	notes   io.Writer
	call    *Call
	links   string // the comments that tell "bist test" what to build
	subject string // declares or includes the function
}

// NewSuite returns a writer whose tests call model_step, which the user supplies. It says on notes what it leaves out.
func NewSuite(m *mapping.Mapping, notes io.Writer) *Suite {
	text := &syntax.Type{Kind: syntax.Pointer, Elem: &syntax.Type{Kind: syntax.Void}}
	call, _ := NewCall(&syntax.Symbol{Name: "model_step", Type: &syntax.Type{Elem: text, Params: []syntax.Param{{Type: text}}}}, nil)
	return &Suite{mapping: m, notes: notes, call: call,
		subject: "/* Define this here, or name its source in a bist:link comment. It returns the reply, or NULL for silence. */\n" +
			"const char *model_step(const char *input);\n"}
}

// Call makes the tests call a function of the project instead. They will be written to output, or to standard output.
func (s *Suite) Call(ctx context.Context, f Function, p *project.Project, output string) (err error) {
	type traits struct{ isHome, hasMain bool }
	definitions := &finder{Function: f, found: map[string]*syntax.Symbol{}}
	results := project.Load(ctx, "reading", p.Sources, func(_ preproc.Source, unit *syntax.Unit) (traits, error) {
		definitions.look(unit)
		return traits{defines(unit, f.Name), defines(unit, "main")}, nil
	})
	for _, result := range results {
		if err = errors.Join(err, result.Err); output != "" && project.AbsPath(result.Source) == p.Abs(output) {
			return fmt.Errorf("writing to %s would overwrite a source", output)
		}
	}
	if err != nil {
		return err
	}
	if s.call, err = definitions.call(); err != nil {
		return err
	}
	relative := func(path string) string {
		if near, err := filepath.Rel(p.Abs(filepath.Dir(output)), path); err == nil {
			return near
		}
		return path
	}
	home := results[slices.IndexFunc(results, func(r project.Result[traits]) bool { return r.Value.isHome })].Source
	var others []string
	for _, result := range results {
		if !result.Value.isHome && !result.Value.hasMain {
			others = append(others, relative(project.AbsPath(result.Source)))
		}
	}
	included := relative(project.AbsPath(home))
	if strings.ContainsAny(included, "\"\n") {
		return fmt.Errorf("the path %q cannot stand in an #include", included)
	}
	flags := cflags.Parse(home.Flags).Respelled(home.Dir, relative).Without(func(a cflags.Argument) bool {
		return a.Role != cflags.Preprocess && a.Option != "-std="
	})
	s.links = directive("link", others) + directive("flags", slices.Concat(flags.All(), cflags.Parse(p.LinkFlags).Respelled(p.Dir, relative).All()))
	s.subject = "#undef main\n#define main model_subject_main\n#include \"" + included + "\"\n#undef main\n"
	return nil
}

func directive(name string, words []string) string {
	if len(words) == 0 {
		return ""
	}
	return "/* bist:" + name + " " + strings.ReplaceAll(shellquote.Join(words...), "*/", `*''/`) + " */\n"
}

func comment(text string) string { return "/* " + ctext.Comment(text) + " */" }

// Write writes the tests that literal bytes can express.
func (s *Suite) Write(tests *suite.Suite, w io.Writer) error {
	s.mapping.Framed = true
	var cases strings.Builder
	leftOut, reason := 0, error(nil)
	for i, test := range tests.Tests {
		if body, err := s.body(test); err != nil {
			leftOut, reason = leftOut+1, err
		} else {
			fmt.Fprintf(&cases, "\n%s\nBIST_CASE(test_%d)\n{\n    model_start();\n%s}\n", comment(test.Title(i)), i+1, body)
		}
	}
	if leftOut == len(tests.Tests) {
		return fmt.Errorf("no test can be written in C: %w", reason)
	} else if leftOut > 0 {
		fmt.Fprintf(s.notes, "left out %s, which the guarantee then lacks; the last because %v\n", prose.Count(leftOut, "test"), reason)
	}
	_, err := fmt.Fprintf(w, "%s\n%s#include \"bist_test.h\"\n\n%s\n%s\n%s%s",
		comment(fmt.Sprintf("The %s suite of %s, from bist model gen.", tests.Method, tests.Graph.File)), s.links, s.subject, s.call.Source(), repliesSource, cases.String())
	return err
}

func (s *Suite) body(test suite.Test) (string, error) {
	var body strings.Builder
	for _, step := range slices.Concat(s.mapping.Opening(), test.Steps) {
		send, err := s.mapping.Input(step, mapping.Captures{})
		if err != nil {
			return "", err
		}
		check, err := s.check(step)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&body, "    MODEL_SEND(%s);\n%s", cstring.Quote(string(send.Data)), check)
	}
	return body.String(), nil
}

func (s *Suite) check(step *suite.Step) (string, error) {
	var parts []string
	lines, replies := 0, s.mapping.Replies(step.Outputs, "")
	for _, reply := range replies {
		data, isLine, ok := reply.Literal()
		if parts = append(parts, string(data)); isLine {
			lines++
		}
		if !ok || lines > 0 && lines < len(parts) {
			return "", fmt.Errorf("the reply %s is not literal text or bytes", reply.Message.Name)
		}
	}
	switch {
	case step.Match == suite.Anything || step.Match == suite.AnythingBut && parts == nil:
		return "", nil
	case step.Match == suite.AnythingBut:
		return fmt.Sprintf("    BIST_CHECK_INT(model_starts(%s, %d, %d), 0);\n", cstring.Quote(parts[0]), len(parts[0]), min(lines, 1)), nil
	case lines == len(parts):
		return fmt.Sprintf("    BIST_CHECK_STRING(model_lines(), %s);\n", cstring.Quote(strings.Join(parts, "\n"))), nil
	}
	return fmt.Sprintf("    BIST_CHECK_BYTES(model_reply, model_size, %s);\n", cstring.Quote(strings.Join(parts, ""))), nil
}
