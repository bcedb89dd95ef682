// Package archive writes a library of any size straight into a catalog, by mixing a few real vectors into many.
// The result depends only on the seed and the number of hours.
package archive

import (
	"context"
	"errors"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/models"
)

// Seed is the real material of an archive.
type Seed struct {
	Recipes map[catalog.Stage]catalog.Recipe
	Picture []byte            // the JPEG of every still
	Frames  [][]float32       // in the order shown
	Lines   []catalog.Caption // neighbours are taken to be about one topic
	Queries []Query
}

// Query is a search, embedded by the frame model and by the text model.
type Query struct {
	Text           string
	Frame, Meaning []float32
}

// Gather takes the frames of the first video of a library, and embeds lines and queries with that video's models.
// Without lines it takes the video's captions.
func Gather(ctx context.Context, from *catalog.Catalog, set *models.Set, lines, queries []string) (seed Seed, err error) {
	records, err := from.Records(ctx)
	if err != nil || len(records) == 0 {
		return seed, errors.Join(errors.New("the seed library has no video"), err)
	}
	video := records[0].ID
	edition, _, errEdition := from.Edition(ctx, records[0].Serving)
	stills, _, errStills := from.Frames(ctx, video, recap.Span{})
	captions, errCaptions := from.Captions(ctx, video, recap.Span{})
	seed.Picture, err = from.Picture(ctx, video, 1)
	if err := errors.Join(err, errEdition, errStills, errCaptions); err != nil {
		return seed, err
	}
	seed.Recipes = edition.Recipes
	for _, still := range stills {
		seed.Frames = append(seed.Frames, still.Vector)
	}
	if len(lines) == 0 {
		lines = slices.Compact(recap.Texts(captions))
	}
	vectors, err := set.EmbedTexts(ctx, seed.Recipes[catalog.Embed].Ref(), slices.Concat(lines, queries))
	if err != nil {
		return seed, err
	}
	for i, line := range lines {
		seed.Lines = append(seed.Lines, catalog.Caption{Caption: recap.Caption{Text: line}, Vector: vectors[i]})
	}
	for i, text := range queries {
		frame, err := set.EmbedFrameQuery(ctx, seed.Recipes[catalog.Scan].Ref(), text)
		if err != nil {
			return seed, err
		}
		seed.Queries = append(seed.Queries, Query{text, frame, vectors[len(lines)+i]})
	}
	return seed, nil
}
