package rundata

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
)

// A map file is mapMagic, the CRC-32 of the rest, and the Map as a gob.
const mapMagic = "bistmap1"

var (
	errForeign   = errors.New("not a file of bist's")
	errVersion   = errors.New("written by another version of bist")
	errCorrupt   = errors.New("corrupt")
	errTruncated = errors.New("truncated")
)

// MapPath returns the place of a unit's map.
func MapPath(dataDir, unitID string) string { return filepath.Join(dataDir, "maps", unitID+".map") }

// Encode returns the content of the map's file.
func (m *Map) Encode() []byte {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(m); err != nil {
		panic(err) // only a type that gob cannot hold can cause this
	}
	sum := binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(body.Bytes()))
	return slices.Concat([]byte(mapMagic), sum, body.Bytes())
}

// ReadMap reads a map's file.
func ReadMap(path string) (*Map, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := DecodeMap(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// DecodeMap reverses Encode.
func DecodeMap(content []byte) (*Map, error) {
	rest, err := cutMagic(content, mapMagic)
	if err != nil {
		return nil, err
	}
	if len(rest) < 4 {
		return nil, errTruncated
	}
	m := &Map{}
	if binary.LittleEndian.Uint32(rest) != crc32.ChecksumIEEE(rest[4:]) ||
		gob.NewDecoder(bytes.NewReader(rest[4:])).Decode(m) != nil || len(m.Files) == 0 {
		return nil, errCorrupt
	}
	return m, nil
}

// cutMagic removes the word that opens a format, whose last character is its version.
func cutMagic(content []byte, magic string) ([]byte, error) {
	switch {
	case bytes.HasPrefix(content, []byte(magic)):
		return content[len(magic):], nil
	case bytes.HasPrefix([]byte(magic), content):
		return nil, errTruncated
	case bytes.HasPrefix(content, []byte(magic[:len(magic)-1])):
		return nil, errVersion
	}
	return nil, errForeign
}
