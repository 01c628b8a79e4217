// Package cfunc calls a C function that handles one message: for a run, through a driver; or from a suite in C.
package cfunc

import (
	"fmt"
	"strings"

	"bist/preproc/syntax"
)

// Call is the C that hands a message to the user's function.
//
// Its declarations have void pointers and plain integers, which are passed as the user's own types are. So they need
// none of the user's headers.
type Call struct {
	declarations []string
	parameters   []string
	arguments    []string
	before       string // statements
	result       string // the function's result type
	after        string // statements that leave the reply in out, and its size in size
	contextSize  int64
	init         string
}

const forms = `it must take a message as (const char *), (const void *, size) or an integer or enum, after an optional ` +
	`struct pointer; and give its reply as a returned string, integer or enum, or in a buffer parameter with an optional capacity`

func isBytes(t *syntax.Type) bool {
	return t.Kind == syntax.Pointer && (t.Elem.Kind == syntax.Void || t.Elem.Kind == syntax.Integer && t.Elem.Size == 1)
}

func isContext(t *syntax.Type) bool {
	return t.Kind == syntax.Pointer && t.Elem.Kind == syntax.Struct && t.Elem.Size > 0
}

func integer(t *syntax.Type) string {
	if t.Signed {
		return fmt.Sprintf("int%d_t", 8*t.Size)
	}
	return fmt.Sprintf("uint%d_t", 8*t.Size)
}

// NewCall works out how to call a function from its type. The init function, which may be nil, runs before the first call.
func NewCall(function, init *syntax.Symbol) (*Call, error) {
	c, params := &Call{}, function.Type.Params
	next := func(fits func(*syntax.Type) bool) (t *syntax.Type) {
		if len(params) > 0 && fits(params[0].Type) {
			t, params = params[0].Type, params[1:]
		}
		return t
	}
	if t := next(isContext); t != nil {
		c.contextSize = t.Elem.Size
		c.pass("void *", "model_context")
	}
	counted, ok := c.passInput(next)
	if !ok || !c.takeReply(next, function.Type.Elem, counted) || len(params) > 0 || function.Type.Variadic {
		return nil, fmt.Errorf("%s cannot be called with a message: %s", function.Name, forms)
	}
	c.declarations = append(c.declarations, fmt.Sprintf("%s %s(%s);", c.result, function.Name, strings.Join(c.parameters, ", ")))
	call := fmt.Sprintf("%s(%s);", function.Name, strings.Join(c.arguments, ", "))
	if c.result != "void" {
		call = fmt.Sprintf("%s result = (%[1]s)%s", c.result, call)
	}
	c.before += "    " + call + "\n"
	if init == nil {
		return c, nil
	}
	return c, c.setInit(init)
}

func (c *Call) pass(parameter, argument string) {
	c.parameters, c.arguments = append(c.parameters, parameter), append(c.arguments, argument)
}

type nextParameter func(fits func(*syntax.Type) bool) *syntax.Type

func (c *Call) passInput(next nextParameter) (counted, ok bool) {
	if next(isBytes) != nil {
		c.pass("void *", "(void *)in")
		if t := next((*syntax.Type).IsInteger); t != nil {
			c.pass(integer(t), "length")
			c.before = "    char *in = memcpy(malloc(length + !length), message, length);\n"
			return true, true
		}
	} else if t := next((*syntax.Type).IsInteger); t != nil {
		value := "strtoll(in, NULL, 0)"
		for _, e := range t.Enumerators {
			value = fmt.Sprintf("!strcmp(in, %q) ? %d :\n        %s", e.Name, e.Value, value)
		}
		c.pass(integer(t), "value")
		defer func() { c.before += "    long long value = " + value + ";\n" }()
	} else {
		return false, false
	}
	c.before = "    char *in = memcpy(calloc(length + 1, 1), message, length);\n"
	return false, true
}

func (c *Call) takeReply(next nextParameter, result *syntax.Type, counted bool) bool {
	switch c.result = "void"; {
	case result.IsInteger():
		c.result = integer(result)
	case isBytes(result):
		c.result = "const char *"
	case result.Kind != syntax.Void:
		return false
	}
	if next(isBytes) == nil {
		c.after = replyFromResult(result)
		return true
	}
	c.pass("void *", "(void *)out")
	c.after = "    size_t size = strlen(out);\n"
	if counted && result.IsInteger() {
		c.after = "    size_t size = result > 0 ? (size_t)result : 0;\n"
	}
	if t := next((*syntax.Type).IsInteger); t != nil {
		c.pass(integer(t), fmt.Sprintf("MODEL_CAPACITY < %d ? MODEL_CAPACITY : %[1]d", uint64(1)<<(8*min(t.Size, 4)-1)-1))
	}
	if t := next(func(t *syntax.Type) bool { return t.Kind == syntax.Pointer && t.Elem.IsInteger() && t.Elem.Size > 1 }); t != nil {
		// Without a capacity of its own, the length says how much room there is.
		room := "0"
		if c.arguments[len(c.arguments)-1] == "(void *)out" {
			room = "MODEL_CAPACITY"
		}
		c.pass("void *", "(void *)&written")
		c.before += fmt.Sprintf("    %s written = %s;\n", integer(t.Elem), room)
		c.after = "    size_t size = written > 0 && written != MODEL_CAPACITY ? (size_t)written : 0;\n"
	}
	if result.Kind != syntax.Void {
		c.after += "    (void)result;\n"
	}
	return true
}

func replyFromResult(result *syntax.Type) string {
	switch {
	case result.Kind == syntax.Void:
		return "    size_t size = strlen(out);\n"
	case isBytes(result):
		return "    size_t size = (size_t)snprintf(out, MODEL_CAPACITY, \"%s\", result ? result : \"\");\n"
	}
	text := "    size_t size = (size_t)(\n"
	for _, e := range result.Enumerators {
		text += fmt.Sprintf("        result == (%s)%d ? sprintf(out, %q) :\n", integer(result), e.Value, e.Name)
	}
	return text + "        sprintf(out, \"%lld\", (long long)result));\n"
}

func (c *Call) setInit(init *syntax.Symbol) error {
	parameter, argument, params := "void", "", init.Type.Params
	if len(params) == 1 && isContext(params[0].Type) && c.contextSize > 0 {
		parameter, argument = "void *", "model_context"
	} else if len(params) > 0 || init.Type.Elem.IsRecord() {
		return fmt.Errorf("%s must take nothing, or the struct pointer that the function takes, and return no struct", init.Name)
	}
	c.declarations = append(c.declarations, fmt.Sprintf("void %s(%s);", init.Name, parameter))
	c.init = fmt.Sprintf("    %s(%s);\n", init.Name, argument)
	return nil
}

// Declarations declares the user's functions, for a file that does not include their source.
func (c *Call) Declarations() string {
	return "#include <stdint.h>\n\n" + strings.Join(c.declarations, "\n") + "\n"
}

// Source defines model_start, which begins a test, and model_call, which returns the size of the reply that it leaves
// in a buffer of MODEL_CAPACITY bytes. The message is copied to the heap, where reading beyond it is caught.
func (c *Call) Source() string {
	var out strings.Builder
	out.WriteString("#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\n#define MODEL_CAPACITY 32767\n\n")
	start := c.init
	if c.contextSize > 0 {
		out.WriteString("void *model_context;\n\n")
		start = fmt.Sprintf("    free(model_context);\n    model_context = calloc(1, %d);\n", c.contextSize) + start
	}
	fmt.Fprintf(&out, "static void model_start(void)\n{\n%s}\n\n", start)
	fmt.Fprintf(&out, "static size_t model_call(const char *message, size_t length, char *out)\n{\n    memset(out, 0, MODEL_CAPACITY);\n%s%s"+
		"    free(in);\n    return size < MODEL_CAPACITY ? size : MODEL_CAPACITY;\n}\n", c.before, c.after)
	return out.String()
}
