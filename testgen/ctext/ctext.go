// Package ctext spells values and types as C.
package ctext

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"bist/preproc/syntax"
)

var commentBreakers = strings.NewReplacer("*/", "* /", "/*", "/ *", "??", "? ?", "\n", " ", "\r", " ", "bist:", "bist :")

// Comment makes text safe to stand in a comment, on one line.
func Comment(text string) string { return commentBreakers.Replace(commentBreakers.Replace(text)) }

var notInNames = regexp.MustCompile(`[^A-Za-z0-9]+`)

// Identifier makes a part of a name from any text.
func Identifier(text string) string { return strings.Trim(notInNames.ReplaceAllString(text, "_"), "_") }

// Integer spells a value, given by its bits, of an integer type.
func Integer(t *syntax.Type, bits uint64) string {
	for _, enumerator := range t.Enumerators {
		if uint64(enumerator.Value) == bits {
			return enumerator.Name
		}
	}
	switch {
	case t.Name == "char" && bits >= ' ' && bits <= '~' && bits != '\'' && bits != '\\':
		return "'" + string(rune(bits)) + "'"
	case t.Signed && int64(bits) == math.MinInt64:
		return "(-9223372036854775807 - 1)"
	case t.Signed:
		return strconv.FormatInt(int64(bits), 10)
	case bits > math.MaxInt32:
		return fmt.Sprintf("%#xu", bits)
	}
	return strconv.FormatUint(bits, 10)
}

// Real spells a value of a floating type exactly.
func Real(t *syntax.Type, value float64) string {
	switch {
	case math.IsNaN(value):
		return "BIST_NAN"
	case math.IsInf(value, 1):
		return "BIST_INFINITY"
	case math.IsInf(value, -1):
		return "-BIST_INFINITY"
	}
	bits, suffix := 64, ""
	if t.Size == 4 {
		bits, suffix = 32, "f"
	}
	text := strconv.FormatFloat(value, 'g', -1, bits)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text + suffix
}

// Erased spells a type that is passed as a scalar is, and that needs no declaration. It is empty for any other.
func Erased(t *syntax.Type) string {
	switch t.Kind {
	case syntax.Void:
		return "void"
	case syntax.Bool:
		return "_Bool"
	case syntax.Pointer:
		return "void *"
	case syntax.Float:
		return map[int64]string{4: "float", 8: "double", 16: "long double"}[t.Size]
	case syntax.Integer:
		name := map[int64]string{1: "char", 2: "short", 4: "int", 8: "long"}[t.Size]
		if name == "" {
			return ""
		} else if t.Signed {
			return "signed " + name
		}
		return "unsigned " + name
	}
	return ""
}

// Declare spells a variable of a type that can be assigned to, or initialized.
func Declare(t *syntax.Type, name string) string {
	bare := *t
	bare.Const = false
	if text := bare.Declare(name); !strings.ContainsAny(text, "{?") || Erased(t) == "" {
		return text
	}
	return strings.TrimSpace(Erased(t) + " " + name)
}

// Spellable reports whether code can name a type.
func Spellable(t *syntax.Type) bool { return !strings.ContainsAny(Declare(t, ""), "{?") }

// IsText reports whether a type is plain char, of which strings are made.
func IsText(t *syntax.Type) bool { return t.Name == "char" }
