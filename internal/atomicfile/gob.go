package atomicfile

import (
	"bufio"
	"encoding/gob"
	"os"
)

// Store writes a value that can be made again, for Load. The key says what it was made from.
func Store[T any](path, key string, value *T) error {
	return Fill(path, 0o666, func(file *os.File) error {
		encoder := gob.NewEncoder(file)
		if err := encoder.Encode(key); err != nil {
			return err
		}
		return encoder.Encode(value)
	})
}

// Load returns what was stored under a key, or nil if that cannot be read.
func Load[T any](path, key string) *T {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	decoder, stored, value := gob.NewDecoder(bufio.NewReader(file)), "", new(T)
	if decoder.Decode(&stored) != nil || stored != key || decoder.Decode(value) != nil {
		return nil
	}
	return value
}
