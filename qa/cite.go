package qa

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
	"github.com/recap/recap/qa/intent"
)

const (
	maxCitations   = 8
	maxCitedRanges = 32  // read from one text
	minSharedWords = 0.5 // of an answer, for a caption to be taken as its source
)

var rangePattern = regexp.MustCompile(`\b(` + intent.Clock + `)(?:\s*(?:[-–—]|to)\s*(` + intent.Clock + `))?\b`)

// citedRange is a time or a range in some text.
type citedRange struct {
	recap.Span        // of no length for a single time
	before     string // the text since the range before it, which may name a video
}

func citedRanges(text string) []citedRange {
	var ranges []citedRange
	from := 0
	for _, at := range rangePattern.FindAllStringSubmatchIndex(text, maxCitedRanges) {
		start, err := recap.ParseClock(text[at[2]:at[3]])
		end := start
		if err == nil && at[4] >= 0 {
			end, err = recap.ParseClock(text[at[4]:at[5]])
		}
		if err == nil && start <= end {
			ranges = append(ranges, citedRange{recap.Span{Start: start, End: end}, text[from:at[0]]})
			from = at[1]
		}
	}
	return ranges
}

// shownLines is the evidence that a model was given, and so all that it may cite.
type shownLines []recap.Hit

// cite returns the lines that the ranges stand for, and how many of the ranges stand for none.
func (s shownLines) cite(ranges []citedRange, answer string) (citations []recap.Hit, dropped int) {
	citations = []recap.Hit{}
	terms, video := index.Terms(answer), ""
	for _, cited := range ranges {
		video = cmp.Or(s.videoNamed(cited.before), video)
		lines := s.match(video, cited.Span)
		if len(lines) == 0 {
			dropped++
		}
		slices.SortStableFunc(lines, func(a, b recap.Hit) int { return cmp.Compare(index.Share(terms, b.Text), index.Share(terms, a.Text)) })
		for _, line := range lines {
			if line.Score = 1; len(citations) < maxCitations && !slices.Contains(citations, line) {
				citations = append(citations, line)
			}
		}
	}
	return citations, dropped
}

// videoNamed returns the video whose id or name ends last in text, and of two such the longer.
func (s shownLines) videoNamed(text string) (video string) {
	end, length := 0, 0
	for _, line := range s {
		for _, name := range []string{line.Video, line.Name} {
			at := strings.LastIndex(text, name)
			if name != "" && at >= 0 && cmp.Or(cmp.Compare(at+len(name), end), cmp.Compare(len(name), length)) > 0 {
				video, end, length = line.Video, at+len(name), len(name)
			}
		}
	}
	return video
}

// match returns the lines with exactly that range; or else the moments that hold it; or else a run of moments that
// begins and ends with it. If no video is named they must all be of one.
func (s shownLines) match(video string, cited recap.Span) []recap.Hit {
	var exact, holding, run []recap.Hit
	var opens, closes bool
	for _, line := range s {
		written := recap.Span{Start: math.Floor(line.Start), End: math.Ceil(line.End)}
		switch {
		case video != "" && line.Video != video:
		case written == cited:
			exact = append(exact, line)
		case line.Level.Broad(): // it would vouch for any time at all
		case written.Union(cited) == written && cited.Start < written.End:
			holding = append(holding, line)
		case written.Union(cited) == cited:
			run, opens, closes = append(run, line), opens || written.Start == cited.Start, closes || written.End == cited.End
		}
	}
	broad := func(line recap.Hit) bool { return breadth(line.Level) > 0 }
	lines := slices.DeleteFunc(slices.Clone(exact), broad) // a short video's summary has the range of its clips
	if len(lines) == 0 {
		lines = exact
	}
	if len(lines) == 0 {
		lines = holding
	}
	if len(exact) == 0 && opens && closes {
		lines = run
	}
	if slices.ContainsFunc(lines, func(line recap.Hit) bool { return line.Video != lines[0].Video }) {
		return nil
	}
	return lines
}

// closest returns the line that holds most of an answer's words, if it holds enough of them to be its source.
func (s shownLines) closest(answer string) []recap.Hit {
	terms := index.Terms(answer)
	var best recap.Hit
	for _, line := range s {
		line.Score = index.Share(terms, line.Text)
		if cmp.Or(cmp.Compare(line.Score, best.Score), cmp.Compare(breadth(best.Level), breadth(line.Level))) > 0 {
			best = line
		}
	}
	if best.Score < minSharedWords {
		return []recap.Hit{}
	}
	return []recap.Hit{best}
}
