package whisper

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/recap/recap/models/onnx"
)

const (
	// BatchSize is how many windows Transcribe should be given at a time.
	BatchSize = 16
	// batchBytes bounds the keys and values of the drafts that are decoded together. Large models take fewer at a time.
	batchBytes    = 120 << 20
	gpuBatchBytes = 384 << 20
	// hearings bounds how often any sound is decoded.
	hearings = 5
)

// Transcribe returns what is said in windows, in order. An empty language, or "auto", is detected for each window.
// The same windows always give the same phrases.
func (m *Model) Transcribe(ctx context.Context, windows []Window, language string) ([]Phrase, error) {
	candidates, err := m.special.candidates(language)
	if err != nil {
		return nil, err
	}
	languages := newPoll(candidates)
	var drafts []*draft
	for _, w := range windows {
		if len(w.frames) > 0 {
			drafts = append(drafts, &draft{frames: w.frames})
		}
	}
	var phrases []Phrase
	for range hearings {
		for _, d := range drafts {
			d.exact = d.exact || m.precision != onnx.Int8
		}
		if err := m.decodeAll(ctx, drafts, languages); err != nil {
			return nil, err
		}
		var next []*draft
		for _, d := range drafts {
			trusted, again := d.review(m.special)
			phrases, next = append(phrases, m.phrases(d, trusted)...), append(next, again...)
		}
		drafts = next
	}
	return join(phrases), nil
}

// decodeAll decodes drafts longest first, as many at a time as memory allows.
func (m *Model) decodeAll(ctx context.Context, drafts []*draft, languages *poll) error {
	slices.SortStableFunc(drafts, func(a, b *draft) int { return cmp.Compare(b.remembered(), a.remembered()) })
	memoryBytes, cacheBytes, room := 4, 4, batchBytes
	if m.precision == onnx.Int8 {
		memoryBytes = 1
	}
	if m.precision == onnx.Float16 {
		memoryBytes, cacheBytes, room = 2, 2, gpuBatchBytes
	}
	for len(drafts) > 0 {
		rowBytes := 2 * m.decoder.Layers * m.config.Width * (memoryBytes*drafts[0].remembered() + cacheBytes*drafts[0].budget())
		rows := min(max(room/rowBytes, 1), len(drafts))
		if err := m.decode(ctx, drafts[:rows], languages); err != nil {
			return err
		}
		drafts = drafts[rows:]
	}
	return nil
}

func (m *Model) phrases(d *draft, segments []segment) []Phrase {
	var phrases []Phrase
	for _, g := range segments {
		text := strings.ReplaceAll(m.tokenizer.Decode(g.tokens), string(unicode.ReplacementChar), "")
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
			phrases = append(phrases, divide(text, narrow(d.frames[g.from:g.to], len(g.tokens)), d.language.code)...)
		}
	}
	return phrases
}
