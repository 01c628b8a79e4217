package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// knownLater reports whether the range is known only once the call has returned.
func (a Access) knownLater() bool { return a.Count.Has(Result) || a.When.Has(Result) }

func (e *Entry) isWritten(p Index) bool {
	return slices.ContainsFunc(e.Writes, func(write Access) bool { return write.At == p })
}

func (e *Entry) isRead(p Index) bool {
	return slices.ContainsFunc(e.Reads, func(read Access) bool { return read.At == p })
}

func (w *wrapper) ifNullable(p Index) string {
	if w.Parameters[p].Nullable {
		return w.name(p)
	}
	return ""
}

func (w *wrapper) newRange(kind string, i int) string {
	name := fmt.Sprintf("bist_%s%d", kind, i)
	w.local("struct bist_range %s;", name)
	w.statements = slices.Insert(w.statements, 0, name+".bist_scratch = 0;")
	w.ranges = append(w.ranges, name)
	return name
}

// checkAccesses adds the checks that precede the call, and returns the function that adds those that follow it.
func (w *wrapper) checkAccesses() (afterCall func()) {
	var later []func()
	reads := make([]string, len(w.Reads))
	for i, read := range w.Reads {
		if read.knownLater() {
			w.checkNotNull(read)
			later = append(later, func() { w.checkReadAfterwards(read) })
		} else {
			reads[i] = w.checkRead(i, read)
		}
	}
	for i, write := range w.Writes {
		if w.printTarget() != nil {
			later = append(later, func() {
				w.statement("bist_printed(&bist_target, %s, %s);", resultName, w.width(write.At))
			})
			continue
		}
		written, record := w.checkWrite(i, write)
		later = append(later, record)
		for j, read := range w.Reads {
			if w.Disjoint && reads[j] != "" && read.At != write.At && write.Count != nil && write.Most == nil && !write.knownLater() {
				w.guarded(slices.Concat(w.conditions(read), w.conditions(write)), "%s = bist_range_apart(&%s, &%s, %s);",
					w.name(read.At), reads[j], written, w.bytes(write.Offset, write.At))
			}
		}
	}
	return func() {
		for _, add := range later {
			add()
		}
	}
}

// conditions returns what must hold for an access to happen, as far as that is known before the call.
func (w *wrapper) conditions(access Access) []string {
	if access.When == nil || access.When.Has(Result) {
		return []string{w.ifNullable(access.At)}
	}
	return []string{w.ifNullable(access.At), w.expr(access.When, false)}
}

func (w *wrapper) checkRead(i int, read Access) string {
	name, pointer := w.newRange("read", i), w.name(read.At)
	var flags []string
	if w.isWritten(read.At) {
		flags = append(flags, "BIST_IN_PLACE")
	}
	if read.Copied || read.Count == nil && !read.String {
		flags = append(flags, "BIST_ONLY_COPIED")
	}
	if read.Offset != nil {
		// Scratch memory could not stand in for a pointer that is not the range's own.
		w.guarded(w.conditions(read), "bist_reading(%d, %s, %s + %s);", read.At, pointer, w.bytes(read.Offset, read.At),
			w.bytes(cmp.Or(read.Count, read.Most), read.At))
		return ""
	}
	if !read.String {
		w.guarded(w.conditions(read), "%s = bist_range_read(&%s, %d, %[1]s, %[4]s, %s);", pointer, name, read.At,
			w.bytes(cmp.Or(read.Count, read.Most), read.At), joinFlags(flags))
		return name
	}
	w.guarded(w.conditions(read), "%s = bist_range_string(&%s, %d, %[1]s, %[4]s, %s, %s);", pointer, name, read.At,
		w.width(read.At), w.elements(read.Most), joinFlags(flags))
	if read.When == nil && !w.Parameters[read.At].Nullable {
		w.lengths[read.At] = name + ".bist_length"
	}
	return name
}

func joinFlags(flags []string) string { return cmp.Or(strings.Join(flags, " | "), "0") }

// checkNotNull is all that can be done for a function that stops reading at a place that only its result tells.
func (w *wrapper) checkNotNull(read Access) {
	first := slices.IndexFunc(w.Reads, func(other Access) bool { return other.At == read.At })
	if w.Reads[first] == read && !w.Parameters[read.At].Nullable {
		w.guarded([]string{"!" + w.name(read.At), w.expr(read.Most, false)}, "bist_reading(%d, 0, 1);", read.At)
	}
}

func (w *wrapper) checkReadAfterwards(read Access) {
	conditions, pointer := []string{w.ifNullable(read.At), w.expr(read.When, false)}, w.name(read.At)
	switch {
	case read.String && read.Count == nil && read.Most == nil && w.width(read.At) == "1":
		w.guarded(conditions, "bist_length(%d, %s);", read.At, pointer)
	case read.String && read.Count == nil:
		w.guarded(conditions, "bist_string(%d, %s, %s, %s, 0);", read.At, pointer, w.width(read.At), w.elements(read.Most))
	case read.Copied || read.Count == nil:
		w.guarded(conditions, "bist_reading(%d, %s, %s);", read.At, pointer, w.bytes(cmp.Or(read.Count, read.Most), read.At))
	default:
		w.guarded(conditions, "bist_was_read(%d, %s, %s);", read.At, pointer, w.bytes(read.Count, read.At))
	}
}

// checkWrite returns the write's range, and the function that records it after the call.
func (w *wrapper) checkWrite(i int, write Access) (string, func()) {
	name, pointer := w.newRange("write", i), w.name(write.At)
	// A count that depends on the target's own contents, as in getcwd, is taken afterwards.
	countsFirst := write.Count != nil && !write.Count.Has(Result) && (w.isRead(write.At) || !write.Count.measures(write.At))
	offset, size := w.bytes(write.Offset, write.At), "BIST_UNBOUNDED"
	var flags []string
	switch {
	case countsFirst:
		size = w.bytes(write.Count, write.At)
		if !write.knownLater() {
			flags = append(flags, "BIST_EXACT")
		}
	case write.Most != nil:
		size = w.bytes(write.Most, write.At)
	}
	// A project's function may store pointers into its target, so scratch memory must not stand in on mere suspicion.
	if w.Family == OwnFamily && len(flags) == 0 {
		flags = append(flags, "BIST_DIRECT")
	}
	if w.isRead(write.At) || write.Count == nil && !write.String {
		flags = append(flags, "BIST_IN_PLACE")
	}
	if write.Offset != nil {
		w.local("bist_size bist_offset%d;", i)
		w.statement("bist_offset%d = %s;", i, offset)
		offset = fmt.Sprintf("bist_offset%d", i)
		if size != "BIST_UNBOUNDED" {
			size = offset + " + " + size
		}
	}
	w.statements = slices.Insert(w.statements, 0, name+".bist_bytes = 0;")
	w.guarded(w.conditions(write), "%s = bist_range_write(&%s, %d, %[1]s, %[4]s, %s);", pointer, name, write.At, size, joinFlags(flags))
	return name, func() { w.recordWrite(write, name, offset, countsFirst) }
}

func (w *wrapper) recordWrite(write Access, name, offset string, countsFirst bool) {
	conditions := []string{name + ".bist_bytes"}
	if write.When.Has(Result) {
		conditions = append(conditions, w.expr(write.When, false))
	}
	size, terminator, from := "BIST_UNBOUNDED", "0", "0"
	if write.String {
		terminator = w.width(write.At)
	}
	if write.From != None {
		from = w.name(write.From)
	}
	switch {
	case write.Count == nil && write.String:
		w.guarded(conditions, "bist_range_line_written(&%s, %s);", name, terminator)
		return
	case write.Count == nil:
		w.guarded(conditions, "bist_range_some_written(&%s);", name)
		return
	case !countsFirst:
		delete(w.lengths, write.At)
		size = w.bytes(write.Count, write.At)
	}
	record := fmt.Sprintf("bist_range_written(&%s, %s, %s, %s, %s)", name, offset, size, terminator, from)
	if unit, ok := w.resultUnit(write); ok {
		// The program is told of no more than it has.
		w.guarded(append(conditions, resultName+" > 0"), "%s = %s / (%s);", resultName, record, unit)
	} else {
		w.guarded(conditions, "%s;", record)
	}
}

// resultUnit returns the bytes that each unit of the result stands for, if the result counts what was written.
func (w *wrapper) resultUnit(write Access) (string, bool) {
	switch count := write.Count; {
	case count.Op == Result:
		return w.width(write.At), true
	case count.Op == "*" && count.Operands[1].Op == Result && !count.Operands[0].Has(Result):
		return w.bytes(count.Operands[0], write.At), true
	}
	return "", false
}

// measures reports whether x depends on what the parameter points to.
func (x *Expr) measures(p Index) bool {
	if (x.Op == Length || x.Op == Target) && x.Operands[0].Op == Argument && x.Operands[0].Parameter == p {
		return true
	}
	return slices.ContainsFunc(x.Operands, func(operand *Expr) bool { return operand.measures(p) })
}

func (w *wrapper) closeRanges() {
	for _, name := range w.ranges {
		if strings.HasSuffix(w.Result, "*") || w.Returns != None || w.ReturnsInto != None {
			w.statement("if (%s.bist_scratch)\n    %s = bist_range_close(&%[1]s, %[2]s);", name, resultName)
		} else {
			w.statement("if (%s.bist_scratch)\n    bist_range_close(&%[1]s, 0);", name)
		}
	}
}
