package recap

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Ego4D's narrators call the camera wearer C, and tag a caption #C or #O by whether C or another person acts.
// Their descriptions have no tag and are in the past tense, which tells them from "C code on a screen".
var (
	narration    = regexp.MustCompile(`^(?i:#(c|o|summary)\b)|^C (was (in|at|on|inside|outside|[a-z]+ing)|[a-z]+ed)\b`)
	narrationTag = regexp.MustCompile(`(?i)#(c|o|summary|unsure)\b`)
	wearer       = regexp.MustCompile(`([.!?] )?\bC\b`)
)

// Plain returns the caption's text in ordinary words. That changes only what a model trained on Ego4D wrote:
// "#C C opens the door" becomes "The camera wearer opens the door".
func (c Caption) Plain() string {
	if c.Level == Speech || c.Level == Text || !narration.MatchString(c.Text) {
		return c.Text
	}
	text := strings.Join(strings.Fields(narrationTag.ReplaceAllString(c.Text, " ")), " ")
	text = wearer.ReplaceAllStringFunc(text, func(match string) string {
		if stop := strings.TrimSuffix(match, "C"); stop != "" {
			return stop + "The camera wearer"
		}
		return "the camera wearer"
	})
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return c.Text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
