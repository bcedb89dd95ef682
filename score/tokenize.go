package score

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Tokenizer names what is done to a text before it is split at white space.
type Tokenizer string

// The tokenizers.
const (
	Paper Tokenizer = "paper" // lower case, trimmed; punctuation sticks to its word
	PTB   Tokenizer = "ptb"   // COCO's: Penn Treebank tokens in lower case, without punctuation
	None  Tokenizer = "none"
)

func (t Tokenizer) apply(text string) string {
	if t == None {
		return text
	}
	text = strings.ReplaceAll(norm.NFC.String(text), "\u00a0", " ") // what looks the same is the same
	if t == PTB {
		return treebank(text)
	}
	return strings.ToLower(strings.TrimSpace(text))
}

// treebankToken covers the forms that captions hold. The longest alternative wins, as in Stanford's tokenizer.
var treebankToken = longest(
	`(?:[dDoOlL]')?[\pL\pN]+(?:[-_][\pL\pN]+)*`,                        // words, with hyphens
	`[A-Za-z0-9][A-Za-z0-9.,]*(?:-[A-Za-z0-9]+)+`,                      // 3.5-inch
	`[A-Za-z0-9]+(?:-[A-Za-z]+)*(?:/[A-Za-z0-9]+(?:-[A-Za-z]+)*){1,2}`, // and/or
	`\pL[\pL\pM\pN]*(?:[.!?]\pL[\pL\pM\pN]*)*`,                         // example.com
	`[-+]?(?:\d*(?:[.:,]\d+)+|\d+)`,                                    // 1,000.5
	`(?:[A-Za-z]\.)+`,                                                  // u.s.
	`(?i:mr|mrs|ms|dr|st|mt|ft|jr|sr|ave|blvd|rd|inc|co|corp|ltd|etc|vs)\.`,
	`[A-Z]+(?:[&+][A-Z]+)+`,    // AT&T
	`[\pL\pN]+\.[,;:]`,         // a full stop inside a sentence ends an abbreviation
	`[:;=]-?(?:[()]|[DdPp]\b)`, // smileys
	`#\pL+|@[A-Za-z_]\w*`,
	`(?i:\pL*n't|'(?:[smd]|re|ve|ll|em|n'?|[2-9]0s)\b|'n')`,
	`[?!]+|\.{3,}|-+|\S`,
)

func longest(alternatives ...string) *regexp.Regexp {
	pattern := regexp.MustCompile(strings.Join(alternatives, "|"))
	pattern.Longest()
	return pattern
}

var (
	plainMarks = strings.NewReplacer("’", "'", "‘", "`", "“", `"`, "”", `"`, "…", "...", "–", "--", "—", "--", "&amp;", "&")
	brackets   = strings.NewReplacer("(", "-lrb-", ")", "-rrb-", "[", "-lsb-", "]", "-rsb-", "{", "-lcb-", "}", "-rcb-")
)

func treebank(text string) string {
	var words []string
	for field := range strings.FieldsSeq(plainMarks.Replace(text)) {
		tokens := []string{field}
		if strings.ContainsFunc(field, func(r rune) bool { return !unicode.IsLetter(r) }) {
			tokens = treebankToken.FindAllString(field, -1)
		}
		for _, token := range tokens {
			words = appendToken(words, strings.ToLower(token))
		}
	}
	return brackets.Replace(strings.Join(words, " "))
}

// appendToken splits contractions and drops the punctuation that COCO drops.
func appendToken(words []string, token string) []string {
	switch {
	case len(token) > 3 && strings.HasSuffix(token, "n't"):
		return append(words, token[:len(token)-3], "n't")
	case slices.Contains([]string{"cannot", "gonna", "gotta", "wanna", "lemme", "gimme"}, token):
		return append(words, token[:3], token[3:])
	case token == "?" || token == "!" || strings.Trim(token, "'`\".,:;-") == "":
		return words
	}
	return append(words, strings.TrimRight(token, ",;:"))
}
