package ingest

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/recap/recap"
	"github.com/recap/recap/captioner"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/media/picture"
	"github.com/recap/recap/models"
	"github.com/recap/recap/models/videorecap"
)

// network returns a recipe's model if that is Video ReCap's own network, and otherwise nil.
func (p *Pipeline) network(ctx context.Context, recipe catalog.Recipe) (*videorecap.Model, error) {
	if recipe.URL != "" || recipe.Model == models.DefaultCaptioner || recipe.Model == models.LargerCaptioner {
		return nil, nil
	}
	model, err := p.models.VideoReCap(ctx, recipe.Ref())
	if model == nil || err != nil {
		return nil, err
	}
	return model, model.CheckCaptions()
}

// pinFrames has the scan keep the frames that the captioner needs. A stream cannot be scanned again, so it goes on as
// it began.
func (p *Pipeline) pinFrames(ctx context.Context, d *draft, base catalog.Edition) error {
	clip, paper := d.recipes[catalog.Clip], base.Recipes[catalog.Scan].Quality == picture.Paper
	if before := base.Recipes[catalog.Clip]; clip.Ref() != before.Ref() || clip.URL != before.URL {
		model, err := p.network(ctx, clip)
		if err != nil {
			return err
		}
		if base.Stream.Retention == 0 {
			paper = model != nil
		}
	}
	d.edit(func(r *catalog.Recipe) {
		if r.Quality = clip.Quality; paper {
			r.Quality = picture.Paper
		}
	}, catalog.Scan)
	return nil
}

// network writes with Video ReCap's own network. It stores each clip's CLS row beside the clip's first still, so that
// the encoder runs once for all levels, whichever process writes them.
type network struct {
	*job
	model *videorecap.Model
}

func (j *job) rowKey(still float64) string { return j.edition.StillKey(still) + ".cls" }

// rowHeader starts a stored row. Editions that share their stills may have other models.
func (n network) rowHeader() []byte {
	return []byte(n.edition.Recipes[catalog.Clip].Ref().String() + "\n")
}

// see encodes the clip that has these stills, and stores its row.
func (n network) see(ctx context.Context, stills []float64) ([]float32, error) {
	frames, err := n.pictures(ctx, stills)
	if err != nil {
		return nil, err
	}
	tokens, err := n.model.See(ctx, frames)
	if err != nil {
		return nil, err
	}
	data, err := binary.Append(n.rowHeader(), binary.LittleEndian, tokens[:n.model.Encoder.Width])
	if err != nil {
		return nil, err
	}
	return tokens, n.catalog.Blobs().Put(ctx, n.rowKey(stills[0]), bytes.NewReader(data))
}

// row returns the stored row of the clip that has these stills. If it is lost, the clip is encoded again.
func (n network) row(ctx context.Context, stills []float64) ([]float32, error) {
	data, err := n.catalog.Blobs().Get(ctx, n.rowKey(stills[0]))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	row := make([]float32, n.model.Encoder.Width)
	if data, ours := bytes.CutPrefix(data, n.rowHeader()); ours && len(data) == binary.Size(row) {
		_, err = binary.Decode(data, binary.LittleEndian, row)
		return row, err
	}
	tokens, err := n.see(ctx, stills)
	copy(row, tokens)
	return row, err
}

func (n network) caption(ctx context.Context, runs []run) ([]string, error) {
	inputs := make([]videorecap.Input, len(runs))
	group, seeing := errgroup.WithContext(ctx)
	group.SetLimit(n.cores)
	for i, run := range runs {
		group.Go(func() (err error) {
			inputs[i].Video, err = n.see(seeing, run.Frames)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return n.model.Write(ctx, recap.Clip, inputs)
}

// describe writes a segment or the summary. Where the model lacks the level, or nothing is seen, the text is put
// together from the captions and the speech.
func (n network) describe(ctx context.Context, m captioner.Material) (string, error) {
	parts, err := n.parts(ctx, m)
	if err != nil {
		return "", err
	}
	if _, has := n.model.Levels[m.Level]; has && len(parts) > 0 {
		return n.model.Describe(ctx, m.Level, parts)
	}
	for i, child := range m.Children {
		m.Children[i].Text = child.Plain()
	}
	return captioner.Extractor(func(ctx context.Context, texts []string) ([][]float32, error) {
		return n.models.EmbedTexts(ctx, n.edition.Recipes[catalog.Embed].Ref(), texts)
	}).Describe(ctx, m)
}

// parts pairs the texts of the level below with their clips. A caption that several clips share counts for each.
func (n network) parts(ctx context.Context, m captioner.Material) (parts []videorecap.Part, err error) {
	for _, child := range m.Children {
		if m.Level == recap.Segment {
			for _, row := range n.rows(m, child, m.Span) {
				parts = append(parts, videorecap.Part{Text: child.Text, Clips: []videorecap.Row{row}})
			}
			continue
		}
		clips, err := n.catalog.CaptionsOf(ctx, n.edition.ID, child.Within(m.Span), recap.Clip)
		if err != nil {
			return nil, err
		}
		part := videorecap.Part{Text: child.Text}
		for _, clip := range clips {
			part.Clips = append(part.Clips, n.rows(m, clip, child.Within(m.Span))...)
		}
		if len(part.Clips) > 0 {
			parts = append(parts, part)
		}
	}
	return parts, nil
}

// rows returns a row for each of a caption's clips within a span.
func (n network) rows(m captioner.Material, caption recap.Caption, within recap.Span) []videorecap.Row {
	first, _ := slices.BinarySearch(m.Frames, caption.Start)
	end, _ := slices.BinarySearch(m.Frames, caption.End)
	if first == end {
		return nil
	}
	row := func(ctx context.Context) ([]float32, error) { return n.row(ctx, m.Frames[first:end]) }
	return slices.Repeat([]videorecap.Row{row}, recap.ClipCount(caption.Within(within).Length()))
}
