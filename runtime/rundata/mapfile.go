package rundata

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"path/filepath"
	"slices"
)

// A map file is mapMagic, the CRC-32 of the rest, and the Map as a gob.
const mapMagic = "bistmap1"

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
func ReadMap(path string) (*Map, error) { return readFile(path, DecodeMap) }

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
