package rundata

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"strconv"
	"strings"
)

// deviceMagic opens each line that the bare-metal runtime sends; its runtime.c gives the format.
const deviceMagic = "@bist1 "

// DeviceLog is what a microcontroller has sent, over any number of starts.
type DeviceLog struct {
	Flags
	Findings []Logged
	// Flushed reports that the log holds coverage.
	Flushed bool

	mapOf func(unitID string) *Map
	lines uint64 // of coverage, since the last end
}

// ReadDeviceLog picks bist's lines out of a capture or a memory dump. It skips those that it cannot use, and then
// returns an error beside the rest. mapOf returns nil for an unknown unit.
func ReadDeviceLog(path string, mapOf func(unitID string) *Map) (*DeviceLog, error) {
	log := &DeviceLog{Flags: Flags{Units: map[string][]byte{}}, mapOf: mapOf}
	content, err := os.ReadFile(path)
	if err != nil {
		return log, err
	}
	number, found := 0, false
	for line := range bytes.Lines(content) {
		number++
		// In a dump of flash, the runtime's own copy of the magic ends with a 0.
		for _, record := range strings.Split(strings.ReplaceAll(string(line), deviceMagic+"\x00", ""), deviceMagic)[1:] {
			found = true
			if lineErr := log.add(record); lineErr != nil && err == nil {
				err = fmt.Errorf("%s:%d: %w", path, number, lineErr)
			}
		}
	}
	switch {
	case !found:
		err = fmt.Errorf("%s: no line holds %q; call bist_flush, and capture what bist_write is given", path, strings.TrimSpace(deviceMagic))
	case err == nil && log.lines > 0:
		err = fmt.Errorf("%s: %w", path, errTruncated)
	}
	return log, err
}

const sumDigits = 8

var deviceFields = map[string]int{"F": 5, "C": 4, "E": 2}

func (log *DeviceLog) add(record string) error {
	fields := strings.Split(record, " ")
	count := deviceFields[fields[0]]
	if count == 0 || len(fields) <= count || len(fields[count]) < sumDigits {
		return errCorrupt
	}
	sum := fnv.New32a()
	sum.Write([]byte(deviceMagic + strings.Join(fields[:count], " ") + " "))
	if hex.EncodeToString(sum.Sum(nil)) != fields[count][:sumDigits] {
		return errCorrupt
	}
	number := func(field int) uint64 {
		n, _ := strconv.ParseUint(fields[field], 16, 32)
		return n
	}
	if fields[0] == "E" {
		lost := log.lines < number(1)
		if log.lines, log.Flushed = 0, true; lost {
			return errors.New("some lines of the coverage that ends here are missing")
		}
		return nil
	}
	m := log.mapOf(fields[1])
	switch {
	case m == nil:
		return errors.New("no map describes this unit; it may be another project's")
	case fields[0] == "C":
		log.lines++
		return log.addFlags(m, number(2), fields[3])
	}
	found, err := m.findingAt(number(2), uint32(number(3)), uint32(number(4)))
	if err == nil {
		log.Findings = append(log.Findings, Logged{Finding: found, Version: logVersion, Unit: m.ID})
	}
	return err
}

func (log *DeviceLog) addFlags(m *Map, offset uint64, digits string) error {
	flags, err := hex.DecodeString(digits)
	if log.Units[m.ID] == nil {
		log.Units[m.ID] = make([]byte, m.Size)
	}
	for i, b := range flags {
		if at := offset + uint64(i); at < uint64(m.Size) {
			log.Units[m.ID][at] |= b
		} else if b != 0 {
			err = cmp.Or(err, errCorrupt)
		}
	}
	return err
}
