package report

import (
	"bytes"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"bist/internal/diagnostic"
)

// A source is cut into chunks. Those of a long one are left empty, and grouped into parts. A part is a script, which is
// all that a page from disk may load, and the page asks for it when one of its chunks comes into view.
const chunkLines, partChunks, longSource = 250, 20, 5000

// sourceWriter writes a source as HTML. A template would take many times as long.
type sourceWriter struct {
	*filePage
	out         bytes.Buffer // the chunk at hand
	styles      []style      // of each byte
	badges      []badge      // those still to write, in order
	listing     map[int]*listedLine
	findings    map[int][]findingView
	checkpoints map[int][]Checkpoint
	sets        map[*TestSet]int
	previous    lineState // of the last line with code
}

// span is a run of bytes.
type span struct{ start, end int }

// badge is what stands after a condition or a switch's value.
type badge struct {
	at   int
	html string
}

// markBranches underlines each condition, and prepares its badge. Those that one macro call holds share a badge.
func (w *sourceWriter) markBranches() {
	shared := map[span]Tally{}
	underline := func(s span, complete bool) {
		for i := s.start; i < s.end; i++ {
			if w.styles[i] |= inCondition; !complete {
				w.styles[i] |= inMiss
			}
		}
	}
	share := func(s span, hits uint64, excluded bool) {
		if tally := shared[s]; !excluded && s.end != 0 {
			tally.count(hits > 0)
			shared[s] = tally
		}
	}
	for _, d := range w.Decisions {
		for _, c := range d.Conditions {
			switch s := (span{c.Start, c.End}); {
			case c.True.Excluded && c.False.Excluded || c.End == 0:
			case c.Macro != "":
				share(s, c.True.Hits, c.True.Excluded)
				share(s, c.False.Hits, c.False.Excluded)
			default:
				underline(s, (c.True.Hits > 0 || c.True.Excluded) && (c.False.Hits > 0 || c.False.Excluded))
				w.badges = append(w.badges, badge{c.End, w.outcomeBadge(&c, true) + w.outcomeBadge(&c, false)})
			}
		}
	}
	for _, s := range w.Switches {
		for _, arm := range s.Arms {
			share(span{s.Start, s.End}, arm.Hits, arm.Excluded)
		}
	}
	var tallies []badge
	for s, tally := range shared {
		underline(s, tally.Rate() == 1)
		class := "hit"
		if tally.Rate() < 1 {
			class = "some"
		}
		tallies = append(tallies, badge{s.end, fmt.Sprintf(`<b class=%s data-v="%s" title="%d of %d branches taken"></b>`, class, tally, tally.Covered, tally.Total)})
	}
	slices.SortFunc(tallies, func(a, b badge) int { return strings.Compare(a.html, b.html) })
	w.badges = append(w.badges, tallies...)
	slices.SortStableFunc(w.badges, func(a, b badge) int { return a.at - b.at })
}

func (w *sourceWriter) outcomeBadge(c *Condition, truth bool) string {
	outcome, letter, value := c.Outcome(truth), "F", "false"
	if truth {
		letter, value = "T", "true"
	}
	class, title := "hit", "was "+value
	switch {
	case outcome.Excluded:
		class, title = "skipped", value+" is excluded"
	case outcome.Hits == 0:
		class, title = "miss", "never "+value
	case c.Counts() && outcome.CanShow && outcome.Shown == 0:
		class, title = "masked", title+", but that never decided the result"
	}
	if w.Counted && outcome.Hits > 0 {
		letter = fmt.Sprint(letter, " ", outcome.Hits)
	}
	return `<b class=` + class + ` data-v="` + letter + `" title="` + title + `"></b>`
}

func (w *sourceWriter) writeLines() {
	var lines []span
	for start, end := range diagnostic.LineBounds(w.Source) {
		lines = append(lines, span{start, end})
	}
	var listing strings.Builder
	var later []string
	number := 0
	for chunk := range slices.Chunk(lines, chunkLines) {
		w.out.Reset()
		for _, line := range chunk {
			number++
			w.writeLine(number, line.start, line.end)
		}
		if len(lines) <= longSource {
			listing.WriteString("<div class=chunk>" + w.out.String() + "</div>")
		} else {
			fmt.Fprintf(&listing, `<div class="chunk folded" style="--lines:%d"></div>`, len(chunk))
			later = append(later, w.out.String())
		}
	}
	w.Listing, w.parts = template.HTML(listing.String()), slices.Collect(slices.Chunk(later, partChunks))
}

var lineClasses = [...]string{noCode: "l", covered: `"l ran"`, partial: `"l partly"`, unrun: `"l never"`, excluded: `"l excluded"`}

func (w *sourceWriter) writeLine(number, start, end int) {
	line := w.listing[number]
	if line == nil {
		line = &listedLine{Line: &Line{}}
	}
	fmt.Fprintf(&w.out, "<div id=L%d class=%s", number, lineClasses[line.state])
	if line.Tests != nil {
		if _, known := w.sets[line.Tests]; !known {
			w.sets[line.Tests], w.TestSets = len(w.TestSets), append(w.TestSets, line.Tests.Names())
		}
		fmt.Fprint(&w.out, " data-tests=", w.sets[line.Tests])
	}
	fmt.Fprintf(&w.out, "><a href=#L%d>%[1]d</a>", number)
	if w.Counted && line.Hits > 0 {
		fmt.Fprintf(&w.out, "<small>%d</small>", line.Hits)
	}
	w.out.WriteString("<code>")
	w.writeCode(start, end)
	w.out.WriteString("</code></div>\n")
	w.writeRemarks(number, line)
}

func (w *sourceWriter) writeCode(at, end int) {
	for {
		for len(w.badges) > 0 && w.badges[0].at <= at {
			w.out.WriteString(w.badges[0].html)
			w.badges = w.badges[1:]
		}
		if at == end {
			return
		}
		next := at + 1
		for next < end && w.styles[next] == w.styles[at] && (len(w.badges) == 0 || next < w.badges[0].at) {
			next++
		}
		if text := escaped(string(w.Source[at:next])); w.styles[at] == plain {
			w.out.WriteString(text)
		} else {
			w.out.WriteString(`<i class="` + w.styles[at].classes() + `">` + text + "</i>")
		}
		at = next
	}
}

func (w *sourceWriter) writeRemarks(number int, line *listedLine) {
	if line.state == partial || line.state == unrun && (w.previous != unrun || line.misses != nil) {
		w.Stops.Misses = append(w.Stops.Misses, number)
	}
	if line.state != noCode {
		w.previous = line.state
	}
	if line.misses != nil {
		w.out.WriteString("<ul class=misses>")
		for _, miss := range line.misses {
			if w.out.WriteString("<li>" + string(withCode(miss.Message))); miss.Try != "" {
				w.out.WriteString(" <span>try " + string(withCode(miss.Try)) + "</span>")
			}
		}
		w.out.WriteString("</ul>")
	}
	for _, c := range w.checkpoints[number] {
		words := append([]string{c.Words()}, mapped(c.Values, CheckpointValue.Words)...)
		w.out.WriteString("<p class=checkpoint>" + string(withCode(strings.Join(words, " · "))) + "</p>")
	}
	if w.findings[number] != nil {
		w.Stops.Findings = append(w.Stops.Findings, number)
	}
	for _, view := range w.findings[number] {
		// Writing to memory cannot fail, and the tests run the template.
		_ = pageTemplates().ExecuteTemplate(&w.out, "finding", view)
	}
}
