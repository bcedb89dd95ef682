// Package pickle reads Python's pickles, which may be damaged, without running anything in them.
package pickle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	gopickle "github.com/nlpodyssey/gopickle/pickle"
)

// Load decodes data into gopickle's containers and plain values. A persistent id stands for itself. Find gives what
// stands for a class or function that the pickle names, and its error is returned as it is.
func Load(data []byte, find func(module, name string) (any, error)) (value any, err error) {
	if err := check(data); err != nil {
		return nil, err
	}
	defer func() { // gopickle panics on some malformed input, such as a key that cannot be hashed
		if recover() != nil {
			value, err = nil, errors.New("the pickle is malformed")
		}
	}()
	var refused error
	decoder := gopickle.NewUnpickler(bytes.NewReader(data))
	decoder.PersistentLoad = func(id any) (any, error) { return id, nil }
	decoder.FindClass = func(module, name string) (found any, _ error) {
		found, refused = find(module, name)
		return found, refused
	}
	if value, err = decoder.Load(); err != nil && refused == nil {
		err = fmt.Errorf("the pickle is malformed: %.100q", err.Error())
	}
	return value, err
}

const (
	opStop  = '.'
	opLong4 = 0x8b
	opFrame = 0x95
)

// check walks over the opcodes, because gopickle sets aside any length that a pickle declares, and running out of
// memory cannot be recovered from.
func check(data []byte) error {
	for rest := data; len(rest) > 0; {
		opcode, at := rest[0], len(data)-len(rest)
		switch opcode {
		case opStop:
			return nil
		case opLong4: // which gopickle decodes in quadratic time
			return fmt.Errorf("the pickle has a number of more than 255 bytes at byte %d", at)
		}
		var whole bool
		if rest, whole = skipArgument(opcode, rest[1:]); !whole {
			return fmt.Errorf("the pickle is cut off or damaged: the value at byte %d is longer than the file", at)
		}
	}
	return errors.New("the pickle is cut off or damaged: it has no end")
}

// skipArgument returns what follows an opcode's argument, if data holds all of that.
func skipArgument(opcode byte, data []byte) (rest []byte, whole bool) {
	in := func(opcodes string) bool { return strings.IndexByte(opcodes, opcode) >= 0 }
	switch {
	case in("Khq\x80\x82"):
		return skip(data, 1)
	case in("M\x83"):
		return skip(data, 2)
	case in("Jjr\x84"):
		return skip(data, 4)
	case in("G"):
		return skip(data, 8)
	case in("CU\x8a\x8c"):
		return skipCounted(data, 1)
	case in("BTX"):
		return skipCounted(data, 4)
	case in("\x8d\x8e\x96"):
		return skipCounted(data, 8)
	case opcode == opFrame: // whose content is more opcodes
		if _, whole = skipCounted(data, 8); !whole {
			return nil, false
		}
		return skip(data, 8)
	case in("FILPSVgp"):
		return skipLine(data)
	case in("ci"):
		rest, _ = skipLine(data)
		return skipLine(rest)
	}
	return data, true
}

func skip(data []byte, count uint64) (rest []byte, whole bool) {
	if count > uint64(len(data)) {
		return nil, false
	}
	return data[count:], true
}

// skipCounted skips a length of so many bytes, and what it counts.
func skipCounted(data []byte, width int) (rest []byte, whole bool) {
	var length [8]byte
	if copy(length[:width], data) < width {
		return nil, false
	}
	return skip(data[width:], binary.LittleEndian.Uint64(length[:]))
}

func skipLine(data []byte) (rest []byte, whole bool) {
	_, rest, whole = bytes.Cut(data, []byte("\n"))
	return rest, whole
}
