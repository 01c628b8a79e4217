package search

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

type mode uint64

const (
	start mode = iota
	resume
	finish
	sharpen
)

const recordArea = 64 << 20

// shared is the engine's struct exchange, up to its slots.
type shared struct {
	mode                                         mode
	seed, mostRuns, mostMilliseconds, stop       uint64
	runs, givenSize, keptSize, doubted, finished uint64
	change, step                                 uint64
	_                                            [1024][2]uint64
	_                                            [8 + 600*nodeSize + 32768]byte
	given, kept                                  [recordArea]byte
}

// slotState is the engine's struct slot_state.
type slotState struct {
	weight, wanted      uint8
	covered, approached bool
	_                   uint32
	left, right         uint64
}

// exchange is the file that bist and one engine both map. The engine needs no descriptor, which wild code could close.
// It is in memory: a mapped file on a full disk would kill both with a signal.
type exchange struct {
	*shared
	slots  []slotState
	file   *os.File
	mapped []byte
}

func newExchange(slots int) (*exchange, error) {
	descriptor, err := unix.MemfdCreate("bist-search", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptor), "the search's shared memory")
	size := int(unsafe.Sizeof(shared{})) + (slots+8)*int(unsafe.Sizeof(slotState{}))
	if err := file.Truncate(int64(size)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	mapped, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	states := unsafe.Slice((*slotState)(unsafe.Pointer(&mapped[unsafe.Sizeof(shared{})])), slots)
	return &exchange{shared: (*shared)(unsafe.Pointer(&mapped[0])), slots: states, file: file, mapped: mapped}, nil
}

func (e *exchange) close() { _, _ = unix.Munmap(e.mapped), e.file.Close() }

func (e *exchange) give(records []record) {
	data := e.given[:0]
	for _, r := range records {
		if len(data)+12+len(r.input)+len(r.extra) <= recordArea {
			data = r.appendTo(data)
		}
	}
	e.givenSize, e.keptSize, e.finished, e.stop, e.runs, e.step = uint64(len(data)), 0, 0, 0, 0, 0
}

func (e *exchange) take() []record { return readRecords(e.kept[:min(e.keptSize, recordArea)]) }
