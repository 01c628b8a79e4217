package activity

import (
	"slices"
	"strings"

	"bist/protocol/model"
)

var (
	declarationPattern = lazy(`^(?:/?'+\s*)?@((?:const|var|field|invalid)\s.*?)\s*(?:'/)?$`)
	// A comment may open or close a line, but not stand within it.
	openingComment = lazy(`^/'.*?'/`)
	closingComment = lazy(`^(.*)/'.*'/$`)
)

// source is the lines of a file's one diagram, trimmed, and without comments.
type source struct {
	lines        []statement
	declarations []statement
}

// readLines does what PlantUML does before it looks for statements: it drops comments, wherever they stand, and joins
// a line that ends in a backslash to the next. Declarations are taken from any line.
func readLines(g *model.Graph, text string) (source, error) {
	var s source
	lines := strings.Split(text, "\n")
	starts := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "@startuml") }
	at, comment := slices.IndexFunc(lines, starts)+1, 0
	for ; at < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[at]), "@enduml"); at++ {
		line := statement{text: strings.TrimSpace(lines[at]), line: at + 1}
		for strings.HasSuffix(line.text, `\`) && !strings.HasSuffix(line.text, `\\`) && at+1 < len(lines) {
			at++
			line.text = strings.TrimSuffix(line.text, `\`) + strings.TrimRight(lines[at], " \t")
		}
		declaration := declarationPattern().FindStringSubmatch(line.text)
		if declaration != nil {
			s.declarations = append(s.declarations, statement{text: declaration[1], line: line.line})
		}
		switch {
		case comment > 0 && strings.HasSuffix(line.text, "'/"):
			comment = 0
		case comment > 0 || strings.HasPrefix(line.text, "'"):
		case strings.HasPrefix(line.text, "/'") && !strings.Contains(line.text, "'/"):
			comment = line.line
		case declaration == nil:
			line.text = strings.TrimSpace(closingComment().ReplaceAllString(openingComment().ReplaceAllString(line.text, ""), "$1"))
			s.lines = append(s.lines, line)
		}
	}
	if comment > 0 {
		return s, g.Refuse(comment, "this comment never ends")
	}
	if second := slices.IndexFunc(lines[at:], starts); second >= 0 {
		return s, g.Refuse(at+second+1, "a second diagram starts here; give each its own file")
	}
	return s, nil
}
