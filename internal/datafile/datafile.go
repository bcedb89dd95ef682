// Package datafile reads and writes the text and JSON files of data sets, with errors that name the file.
package datafile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/google/renameio/v2"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/recap/recap"
)

// Limit bounds a file, and the captions of an archive or folder together, in bytes.
const Limit = 1 << 30

// Bad is the error for a file whose content is wrong.
func Bad(path, format string, args ...any) *recap.Error {
	return recap.Errorf(recap.Invalid, "%s cannot be used: %s", path, fmt.Sprintf(format, args...))
}

// TooLarge is the error for a file past the limit.
func TooLarge(path string) error {
	return recap.Errorf(recap.TooLarge, "%s goes past the limit of 1 GiB", path)
}

// CannotRead is the error for a file that could not be read.
func CannotRead(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return recap.Errorf(recap.NotFound, "there is no %s", path).Fix("check the path")
	}
	return recap.Errorf(recap.Unreadable, "cannot read %s", path).Wrap(err)
}

// CannotWrite is the error for a file that could not be written, or nil if err is.
func CannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if known := recap.AsError(err); known.Code == recap.NoSpace {
		return known
	}
	return recap.Errorf(recap.Unavailable, "cannot write %s", path).Wrap(err)
}

// Read returns the text of a file, as ReadText does.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, CannotRead(path, err)
	}
	return ReadText(path, file, Limit)
}

// ReadText closes file, and returns its text as UTF-8 with lines that end in \n.
func ReadText(path string, file fs.File, limit int64) ([]byte, error) {
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, TooLarge(path)
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit+1))
	switch {
	case err != nil:
		return nil, CannotRead(path, err)
	case int64(len(text)) > limit:
		return nil, TooLarge(path)
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return nil, Bad(path, "it is not text in UTF-8").Fix("save it as UTF-8")
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), nil
}

// ReadJSON reads a file, as ParseJSON does.
func ReadJSON(path string) (gjson.Result, error) {
	text, err := Read(path)
	if err != nil {
		return gjson.Result{}, err
	}
	return ParseJSON(path, text)
}

// ParseJSON takes one value, or JSON Lines as a list.
func ParseJSON(path string, text []byte) (gjson.Result, error) {
	values, err := DecodeAll[json.RawMessage](path, text)
	switch {
	case err != nil:
		return gjson.Result{}, err
	case len(values) == 0:
		return gjson.Result{}, Bad(path, "it is empty")
	case len(values) == 1:
		return gjson.ParseBytes(values[0]), nil
	}
	list, err := json.Marshal(values)
	return gjson.ParseBytes(list), err
}

// DecodeAll reads JSON values that follow one another.
func DecodeAll[T any](path string, text []byte) ([]T, error) {
	var values []T
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value T
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF):
			return values, nil
		case err != nil:
			start := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], " \t\n"))
			return nil, Bad(path, "the JSON from line %d on is wrong: %v", 1+bytes.Count(text[:start], []byte("\n")), err)
		}
		values = append(values, value)
	}
}

// EncodeAll writes one value a line.
func EncodeAll[T any](values ...T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

// WriteJSON replaces a file, whole or not at all, with one value a line.
func WriteJSON[T any](path string, values ...T) error {
	text, err := EncodeAll(values...)
	if err != nil {
		return err
	}
	return CannotWrite(path, renameio.WriteFile(path, text, 0o600))
}
