package subtitle

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding/htmlindex"
)

// decode returns data as UTF-8. Text that is valid UTF-8 needs no guess.
func decode(data []byte) (string, error) {
	if utf8.Valid(data) {
		return string(data), nil
	}
	guesses, err := chardet.NewTextDetector().DetectAll(data)
	if err != nil {
		return "", err
	}
	// The detector breaks ties by chance, and the same file must always read the same.
	guess := slices.MinFunc(guesses, func(a, b chardet.Result) int {
		return cmp.Or(b.Confidence-a.Confidence, cmp.Compare(a.Charset, b.Charset))
	})
	encoding, err := htmlindex.Get(guess.Charset)
	if err != nil {
		return "", err
	}
	return encoding.NewDecoder().String(string(data))
}
