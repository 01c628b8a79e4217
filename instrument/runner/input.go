package runner

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/term"
)

// input gives each of several runs the same standard input.
type input struct {
	file *os.File
	// replay is set for a pipe, which the first program's buffered read would empty for all.
	replay *recording
	start  int64 // where a regular file stood at first; otherwise -1
}

func newInput(path string, many bool) (*input, error) {
	in := &input{file: os.Stdin, start: -1}
	if path != "" {
		var err error
		if in.file, err = os.Open(path); err != nil {
			return nil, err
		}
	}
	info, err := in.file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder, and cannot be the input", in.file.Name())
	case info.Mode().IsRegular():
		in.start, err = in.file.Seek(0, io.SeekCurrent)
	case info.Mode()&os.ModeDevice == 0 && many:
		in.replay = &recording{source: in.file}
	}
	return in, err
}

// next returns the input for one more program, and a function to call when it has ended.
func (in *input) next() (*os.File, func(), error) {
	if in.replay == nil {
		var err error
		if in.start >= 0 {
			_, err = in.file.Seek(in.start, io.SeekStart)
		}
		return in.file, func() {}, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	go func() {
		defer writer.Close()
		for i := 0; ; i++ {
			if chunk := in.replay.chunk(i); chunk == nil {
				return
			} else if _, err := writer.Write(chunk); err != nil {
				return
			}
		}
	}()
	return reader, func() { reader.Close() }, nil
}

// recording keeps what has been read from a stream. It reads no further than some program has asked for.
type recording struct {
	source  io.Reader
	reading sync.Mutex
	chunks  sync.Map // index → []byte, nil at the end
}

func (r *recording) chunk(i int) []byte {
	// An earlier program's reader may be waiting for more, and must not hold up what is here already.
	if chunk, ok := r.chunks.Load(i); ok {
		return chunk.([]byte)
	}
	r.reading.Lock()
	defer r.reading.Unlock()
	if chunk, ok := r.chunks.Load(i); ok {
		return chunk.([]byte)
	}
	var chunk []byte
	buffer := make([]byte, 1<<16)
	if n, _ := r.source.Read(buffer); n > 0 {
		chunk = bytes.Clone(buffer[:n])
	}
	r.chunks.Store(i, chunk)
	return chunk
}

// unattended is next for a run that must not wait for the keyboard: a terminal gives no input at all.
func (in *input) unattended() (*os.File, func(), error) {
	if term.IsTerminal(int(in.file.Fd())) {
		return nil, func() {}, nil
	}
	return in.next()
}
