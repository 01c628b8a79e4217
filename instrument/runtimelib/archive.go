package runtimelib

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

const archiveMagic = "!<arch>\n"

// archive returns a static library of one object, which the linker takes only for the given symbols.
func archive(name string, object []byte, symbols []string) []byte {
	const headerSize = 60
	var names []byte
	for _, symbol := range symbols {
		names = append(append(names, symbol...), 0)
	}
	names = append(names, make([]byte, len(names)%2)...)
	objectOffset := len(archiveMagic) + headerSize + 4 + 4*len(symbols) + len(names)
	index := binary.BigEndian.AppendUint32(nil, uint32(len(symbols)))
	for range symbols {
		index = binary.BigEndian.AppendUint32(index, uint32(objectOffset))
	}
	out := bytes.NewBufferString(archiveMagic)
	member := func(name string, content []byte) {
		fmt.Fprintf(out, "%-16s%-12d%-6d%-6d%-8s%-10d`\n", name+"/", 0, 0, 0, "644", len(content))
		out.Write(content)
		out.WriteString("\n"[:len(content)%2])
	}
	member("", append(index, names...))
	member(name, object)
	return out.Bytes()
}
