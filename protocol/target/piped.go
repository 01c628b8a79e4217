package target

import (
	"encoding/binary"
	"io"
	"os"
	"os/exec"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// startPiped starts a program or a function's driver, with its one connection open.
func (s *Session) startPiped(command *exec.Cmd) error {
	theirInput, input, err := os.Pipe()
	if err != nil {
		return err
	}
	open := rawTerminal
	if s.target.Kind == Function {
		open = os.Pipe
	}
	output, theirOutput, err := open()
	if err != nil {
		return err
	}
	s.files = append(s.files, input, output)
	read := chunks(output)
	if s.target.Kind == Function {
		command.ExtraFiles, read = []*os.File{theirInput, theirOutput}, frames(output)
	} else {
		command.Stdin, command.Stdout = theirInput, theirOutput
		command.Env = append(command.Env, "TERM=dumb", "NO_COLOR=1")
	}
	if s.process, err = start(command, theirInput, theirOutput); err != nil {
		s.End(false)
		return err
	}
	s.links[""] = &link{writer: input}
	s.listen(s.links[""], read)
	return nil
}

// rawTerminal stands in for a pipe, on which C's stdio would hold each reply back until its buffer was full.
func rawTerminal() (ours, theirs *os.File, err error) {
	if ours, theirs, err = pty.Open(); err == nil {
		_, err = term.MakeRaw(int(theirs.Fd()))
	}
	return ours, theirs, err
}

func frame(data []byte) []byte {
	return append(binary.NativeEndian.AppendUint32(nil, uint32(len(data))), data...)
}

func frames(r io.Reader) func() ([]byte, error) {
	return func() ([]byte, error) {
		var length uint32
		if err := binary.Read(r, binary.NativeEndian, &length); err != nil {
			return nil, err
		}
		return io.ReadAll(io.LimitReader(r, int64(length)))
	}
}
