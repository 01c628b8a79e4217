package format

import (
	"fmt"

	"bist/internal/finding"
	"bist/preproc/syntax"
	"bist/templates"
)

type checker struct {
	unit     *syntax.Unit
	findings []finding.Finding
	kind     templates.FormatKind
	args     []*syntax.Expr
	// severity is that of undefined behaviour, or a warning where the format is one of several that may be chosen.
	severity finding.Severity
}

// Check finds the calls in a unit whose literal formats disagree with their arguments.
func Check(unit *syntax.Unit, library *templates.Library) []finding.Finding {
	c := &checker{unit: unit}
	var visitor syntax.Visitor
	visitor.Stmt = func(s *syntax.Stmt) bool {
		if s.Kind != syntax.If || !s.X.IsConst {
			return true
		}
		// Code such as if (sizeof(long) == 4) is written for the arm that is taken.
		if s.X.Value != 0 {
			visitor.WalkStmt(s.Body)
		} else {
			visitor.WalkStmt(s.Else)
		}
		return false
	}
	visitor.Expr = func(e *syntax.Expr) bool {
		if callee := e.Callee(); callee != nil {
			entry := library.Lookup(callee.Name)
			if entry != nil && entry.Format != nil && !entry.Format.Wide && entry.Format.First != templates.None &&
				entry.Accepts(len(e.Args)) && (entry.Own || !callee.Defined) {
				c.kind, c.args, c.severity = entry.Format.Kind, e.Args[entry.Format.First:], finding.Error
				c.format(e, e.Args[entry.Format.At])
			}
		}
		return e.Kind != syntax.Conditional || !e.X.IsConst
	}
	for _, f := range unit.Functions {
		visitor.WalkStmt(f.Body)
	}
	return c.findings
}

func (c *checker) report(call *syntax.Expr, severity finding.Severity, hint, message string, args ...any) {
	c.findings = append(c.findings, finding.Finding{
		Position: c.unit.Position(call.At), Severity: severity, Rule: finding.Format, Message: fmt.Sprintf(message, args...), Hint: hint,
	})
}

func (c *checker) format(call, text *syntax.Expr) {
	if text = text.Uncast(); text.Kind == syntax.Conditional && text.Y != nil {
		c.severity = finding.Warning
		if !text.X.IsConst || text.X.Value != 0 {
			c.format(call, text.Y)
		}
		if !text.X.IsConst || text.X.Value == 0 {
			c.format(call, text.Z)
		}
	}
	if text.Kind != syntax.StringConst || text.Type.Elem.Size != 1 {
		return
	}
	f := Parse(c.kind, text.Text)
	for _, conversion := range f.Conversions {
		if conversion.Letter == 0 {
			// A program can teach glibc letters of its own, so this is no certain fault.
			c.report(call, finding.Warning, "write %% for a percent sign", "`%s` is not a conversion that %s knows", conversion.Text, call.Callee().Name)
			return
		}
		if max(conversion.Argument, conversion.WidthArgument, conversion.PrecisionArgument) >= len(c.args) {
			c.report(call, c.severity, "", "`%s` has no argument: the format takes %d, and the call gives %d", conversion.Text, f.Arguments, len(c.args))
			return
		}
		c.conversion(call, conversion)
	}
	if f.Arguments < len(c.args) && c.severity == finding.Error {
		c.report(call, finding.Warning, "", "the format has no conversion for `%s`", c.unit.Spelling(c.args[f.Arguments].Span))
	}
}

func (c *checker) conversion(call *syntax.Expr, conversion Conversion) {
	target := &c.unit.Target
	for _, star := range []int{conversion.WidthArgument, conversion.PrecisionArgument} {
		if star != Absent {
			c.compare(call, "the * of `"+conversion.Text+"`", c.args[star], target.Int)
		}
	}
	wanted := c.valueType(conversion)
	if conversion.Argument == Absent || wanted == nil {
		return
	}
	if conversion.Allocates {
		wanted = target.PointerTo(wanted)
	}
	if c.kind == templates.Scanf || conversion.IsString() || conversion.Letter == 'n' {
		wanted = target.PointerTo(wanted)
	} else if wanted.IsInteger() && wanted.Size < target.Int.Size {
		wanted = target.Int
	}
	c.compare(call, "`"+conversion.Text+"`", c.args[conversion.Argument], wanted)
}

// valueType returns the type that a conversion prints or stores, or nil if bist does not model it.
func (c *checker) valueType(conversion Conversion) *syntax.Type {
	target, length := &c.unit.Target, conversion.Length
	switch {
	case conversion.IsInteger() || conversion.Letter == 'n':
		return map[string]*syntax.Type{
			"": target.Int, "hh": target.Char, "h": target.Basic["short"], "l": target.Long, "ll": target.Basic["long long"],
			"q": target.Basic["long long"], "L": target.Basic["long long"], "j": target.Basic["long long"],
			"z": target.Size, "Z": target.Size, "t": target.PtrDiff,
		}[length]
	case conversion.IsFloat() && length == "" && c.kind == templates.Scanf:
		return target.Basic["float"]
	case conversion.IsFloat():
		return map[string]*syntax.Type{"": target.Double, "l": target.Double, "L": target.Basic["long double"]}[length]
	case conversion.Letter == 'p':
		return target.VoidPointer
	case length == "":
		return target.Char
	}
	return nil
}

func (c *checker) compare(call *syntax.Expr, directive string, arg *syntax.Expr, wanted *syntax.Type) {
	given := c.unit.Target.Promoted(arg)
	if given.Name == "float" {
		given = c.unit.Target.Double
	}
	severity, hint := c.severity, ""
	switch {
	case given.Kind == syntax.Opaque:
		return
	case wanted.Kind == syntax.Pointer && given.Kind == syntax.Pointer:
		have := given.Elem
		for have.Kind == syntax.Array {
			have = have.Elem
		}
		if wanted.Elem.Kind == syntax.Void || have.Kind == syntax.Void || have.Kind == syntax.Opaque || have.IsRecord() || alike(have, wanted.Elem) {
			return
		}
		if have.Size >= wanted.Elem.Size && have.IsInteger() && wanted.Elem.IsInteger() {
			severity = finding.Warning
		}
	case alike(given, wanted):
		return
	case given.Kind != syntax.Float && wanted.Kind != syntax.Float && given.Size >= wanted.Size && (wanted.IsInteger() || wanted.Elem.Kind == syntax.Void):
		severity = finding.Warning // the usual ABIs pass these alike
	case c.kind == templates.Scanf && given.Kind != syntax.Pointer:
		hint = "pass its address: &" + c.unit.Spelling(arg.Span)
	}
	c.report(call, severity, hint, "%s takes %s, but `%s` is %s", directive, wanted, c.unit.Spelling(arg.Span), arg.Type)
}

func alike(a, b *syntax.Type) bool {
	return (a.Kind == b.Kind || a.IsInteger() && b.IsInteger()) && a.Size == b.Size
}
