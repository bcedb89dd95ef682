package subtitle

import (
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding/htmlindex"
)

// decode returns data as UTF-8. The detector would take UTF-8 that is nearly all ASCII for Windows-1252.
func decode(data []byte) (string, error) {
	if utf8.Valid(data) {
		return string(data), nil
	}
	guess, err := chardet.NewTextDetector().DetectBest(data)
	if err != nil {
		return "", err
	}
	encoding, err := htmlindex.Get(guess.Charset)
	if err != nil {
		return "", err
	}
	return encoding.NewDecoder().String(string(data))
}
