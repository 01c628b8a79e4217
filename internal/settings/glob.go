package settings

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob is a pattern for paths or names, in which * stays within one folder and ** does not.
type Glob struct{ Pattern string }

// UnmarshalText checks the pattern.
func (g *Glob) UnmarshalText(text []byte) error {
	if g.Pattern = string(text); g.Pattern == "" || !doublestar.ValidatePattern(g.Pattern) {
		return fmt.Errorf("%q is not a valid pattern", text)
	}
	return nil
}

// MatchName reports whether the pattern covers a plain name, such as a function's.
func (g Glob) MatchName(name string) bool { return doublestar.MatchUnvalidated(g.Pattern, name) }

// MatchPath reports whether the pattern, taken relative to dir, covers a file or a folder that holds it. Both paths
// are absolute. As in .gitignore, a pattern with no slash before its end matches at any depth.
func (g Glob) MatchPath(dir, file string) bool {
	pattern := path.Clean(g.Pattern)
	if !path.IsAbs(pattern) {
		relative, err := filepath.Rel(dir, file)
		if err != nil {
			return false
		}
		file = relative
		if !strings.Contains(strings.TrimSuffix(g.Pattern, "/"), "/") {
			pattern = "**/" + pattern
		}
	}
	return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
}
