package templates

import (
	"fmt"
	"hash/crc32"
)

// poolIdentity is the pool's address if a parameter gives it, and otherwise an odd number made from its name.
func (w *wrapper) poolIdentity() string {
	if p, err := w.parameter(w.definition.Pool); err == nil {
		return fmt.Sprintf("(bist_word)%s", w.name(p))
	}
	return fmt.Sprintf("%#xu", crc32.ChecksumIEEE([]byte(w.definition.Pool))|1)
}

func (w *wrapper) checkFreed() {
	if w.definition.Resets {
		w.statement("bist_pool_reset(%s);", w.poolIdentity())
	}
	switch {
	case w.Frees == None:
	case w.Pool:
		w.local("bist_size bist_old_size;")
		w.statement("bist_old_size = bist_pool_may_free(%s, (void *)%s);", w.poolIdentity(), w.name(w.Frees))
		w.statement("if (bist_old_size == BIST_UNBOUNDED)\n    %s", w.refusal())
		if w.Allocates == nil {
			w.statement("bist_pool_freed(%s, (void *)%s, 1);", w.poolIdentity(), w.name(w.Frees))
		}
	case w.Family == OwnFamily:
		w.statement("if (!bist_may_free_own(%d, %s))\n    %s", w.Frees, w.name(w.Frees), w.refusal())
	default:
		w.statement("if (!bist_may_free(%d, %s))\n    %s", w.Frees, w.name(w.Frees), w.refusal())
	}
}

func (w *wrapper) recordAllocation() {
	if w.Allocates == nil {
		return
	}
	size, set := "sizeof *"+resultName, "0"
	if w.Allocates.Size != nil {
		size = w.elements(w.Allocates.Size)
	}
	if w.Allocates.Set {
		set = size
	}
	switch {
	case w.Pool:
		if w.Frees != None {
			w.statement("if (%s)\n    bist_pool_freed(%s, (void *)%s, 0);", resultName, w.poolIdentity(), w.name(w.Frees))
			if !w.Allocates.Set {
				set = fmt.Sprintf("%s && !bist_old_size ? BIST_UNBOUNDED : bist_old_size", w.name(w.Frees))
			}
		}
		w.statement("bist_pool_allocated(%s, (void *)%s, %s, %s);", w.poolIdentity(), resultName, size, set)
	case w.Allocates.Set && (w.Allocates.Size == nil || w.Family == OwnFamily):
		w.statement("bist_allocated((void *)%s, 0);\nbist_expose(%[1]s);", resultName)
	default:
		w.statement("bist_allocated((void *)%s, %s);", resultName, set)
	}
}
