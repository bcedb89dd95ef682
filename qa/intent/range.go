package intent

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/recap/recap"
)

// edgeSeconds is how long "the beginning" and "the end" of a long video last.
const edgeSeconds = 12

// Range is a time that a question names.
type Range struct {
	recap.Span      // of no length for an instant
	FromEnd    bool // it is counted back from the end
	Edge       bool // it is "the start" or "the end", of no given length
}

// In places the range in a video. It may lie past the end.
func (r Range) In(duration float64) recap.Span {
	span := r.Span
	if r.Edge {
		span.End = min(span.End, duration/4)
	}
	if r.FromEnd {
		return recap.Span{Start: max(0, duration-span.End), End: duration - span.Start}
	}
	return recap.Span{Start: span.Start, End: max(span.Start, min(span.End, duration))}
}

// Clock is a regular expression for a time such as 1:02:03.
const Clock = `\d{1,3}(?::\d\d){1,2}`

const (
	numbers = `one|two|three|four|five|six|seven|eight|nine|ten`
	amount  = `(?:\d+(?:\.\d+)?|` + numbers + `)`
	unit    = `(?:seconds?|secs?|s|minutes?|mins?|hours?)\b`
	instant = `(?:` + Clock + `|` + amount + `[ -]?` + unit + `|(?:second|minute) \d+)`
	ofWhole = `(?: (?:of|in|into) (?:the|this) ` + whole + `)`
	towards = `at|in|near|towards?`
	edges   = `beginning|start|end`
)

var (
	between = regexp.MustCompile(`(?i)\b(?:between |from |in |at )?(` + instant + `) ?(?:and|to|until|[-–]) ?(` + instant + `)` + ofWhole + `?`)
	// "For 5 minutes" and "after 5 minutes" tell how long something takes, so only a clock follows before and after.
	point = regexp.MustCompile(`(?i)\b(?:(?:at|around|near) (?:about |around |the )?(` + instant + `)(?: mark| in\b)?|` +
		`(before|after|until|since) (` + Clock + `))` + ofWhole + `?( ?[ap]\.?m\b)?`)
	stretch = regexp.MustCompile(`(?i)\b(?:(?:in|during|over) )?the (first|opening|last|final|past) (` + amount + ` )?(` + unit + `)` + ofWhole + `?`)
	edge    = regexp.MustCompile(`(?i)\b(?:(?:` + towards + `) the (?:very )?(` + edges + `)(?:` + ofWhole + `|\s*(?:[,?.]|$))|` +
		`^how does (?:it|(?:the|this) ` + whole + `) (begin|start|end)\W*$)`)
	// part also takes what follows "of", since "the end of the rope" is no time.
	part     = regexp.MustCompile(`\b(?:during|` + towards + `) the (?:very )?(` + edges + `|middle)\b( of (?:the |this )?\w+)?`)
	quantity = regexp.MustCompile(`(?i)(` + amount + `)[ -]?(` + unit + `)|(second|minute) (\d+)`)
)

// Place returns the part of a video that a question names, if it names just one: 0 is the start and 1 the end.
// It is looser than Read's Range, for a caller that only leans towards that part.
func Place(question string) (place float64, named bool) {
	parts := part.FindAllStringSubmatch(strings.ToLower(question), 2)
	if len(parts) != 1 {
		return 0, false
	}
	of := parts[0][2]
	return map[string]float64{"middle": 0.5, "end": 1}[parts[0][1]], of == "" || strings.HasSuffix(of, " video") || strings.HasSuffix(of, " clip")
}

// cutRange finds a time in a question, and returns the question without it.
func cutRange(question string) (*Range, string) {
	without := func(match []string) string { return strings.Replace(question, match[0], "", 1) }
	if m := between.FindStringSubmatch(question); m != nil && seconds(m[1]) < seconds(m[2]) {
		return &Range{Span: recap.Span{Start: seconds(m[1]), End: seconds(m[2])}}, without(m)
	}
	if m := point.FindStringSubmatch(question); m != nil && m[4] == "" {
		at := seconds(m[1] + m[3])
		span := recap.Span{Start: at, End: at}
		switch strings.ToLower(m[2]) {
		case "before", "until":
			span.Start = 0
		case "after", "since":
			span.End = math.Inf(1)
		}
		return &Range{Span: span}, without(m)
	}
	if m := stretch.FindStringSubmatch(question); m != nil {
		fromEnd := !slices.Contains([]string{"first", "opening"}, strings.ToLower(m[1]))
		return &Range{Span: recap.Span{End: seconds(cmp.Or(m[2], "1") + m[3])}, FromEnd: fromEnd}, without(m)
	}
	if m := edge.FindStringSubmatch(question); m != nil {
		return &Range{Span: recap.Span{End: edgeSeconds}, FromEnd: strings.EqualFold(m[1]+m[2], "end"), Edge: true}, cmp.Or(without(m), "What happens?")
	}
	return nil, question
}

// seconds reads an instant. A clock that cannot be, such as 1:75, is past the end of any video.
func seconds(text string) float64 {
	m := quantity.FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		if at, err := recap.ParseClock(text); err == nil {
			return at
		}
		return math.MaxInt32
	}
	count, err := strconv.ParseFloat(m[1]+m[4], 64)
	if err != nil {
		count = float64(1 + slices.Index(strings.Split(numbers, "|"), m[1]))
	}
	return min(count*map[byte]float64{'s': 1, 'm': 60, 'h': 3600}[(m[2] + m[3])[0]], math.MaxInt32)
}
