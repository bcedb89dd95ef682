package ingest

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/captioner"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/models"
	"github.com/recap/recap/models/whisper"
)

// multilingual is the short name of models.MultilingualTextModel.
const multilingual = "multilingual"

// version names the way that this program makes a stage. Redo reruns stages that were made another way, so change
// it when a stage's results improve enough to be worth that.
func version(stage catalog.Stage) string {
	if stage == catalog.Clip || stage == catalog.Segment || stage == catalog.Summary {
		return captioner.PromptVersion
	}
	return "1"
}

// wish is what a caller asks of a video.
type wish struct {
	settings  recap.Settings
	subtitles *Subtitles      // given by the caller
	beside    string          // the path beside which to look for subtitles, if any
	redo      bool            // rerun stages, or without any, the failed and outdated ones
	stages    []catalog.Stage // for redo
}

// draft is an edition that is yet to be stored.
type draft struct {
	recipes   map[catalog.Stage]catalog.Recipe
	subtitles []byte
	precision string
	stages    []catalog.Stage // those to run; the others are copied
}

func (d *draft) edit(change func(*catalog.Recipe), stages ...catalog.Stage) {
	for _, stage := range stages {
		recipe := d.recipes[stage]
		change(&recipe)
		d.recipes[stage] = recipe
	}
}

// rerun adds stages, and those that read them, to the ones to run.
func (d *draft) rerun(stages ...catalog.Stage) {
	readers := map[catalog.Stage][]catalog.Stage{
		catalog.Scan:    {catalog.Text, catalog.Clip},
		catalog.Speech:  {catalog.Segment},
		catalog.Text:    {catalog.Segment},
		catalog.Clip:    {catalog.Segment},
		catalog.Segment: {catalog.Summary},
	}
	for _, stage := range stages {
		if !d.runs(stage) {
			d.stages = append(d.stages, stage)
			d.edit(func(r *catalog.Recipe) {
				if r.Version, r.Precision = version(stage), ""; r.Revision != "" {
					r.Precision = d.precision
				}
			}, stage)
			d.rerun(readers[stage]...)
		}
	}
}

func (d *draft) runs(stages ...catalog.Stage) bool {
	return slices.ContainsFunc(stages, func(stage catalog.Stage) bool { return slices.Contains(d.stages, stage) })
}

// pin returns base's recipes, changed as a wish says and with defaults for what neither has.
func (p *Pipeline) pin(ctx context.Context, base catalog.Edition, want wish) (*draft, error) {
	settings := want.settings
	if err := Check(settings); err != nil {
		return nil, err
	}
	p.remember(settings.Captioner)
	p.remember(settings.Writer)
	d := &draft{recipes: map[catalog.Stage]catalog.Recipe{}, precision: p.models.Precision()}
	maps.Copy(d.recipes, base.Recipes)
	d.edit(func(r *catalog.Recipe) {
		r.Quality = cmp.Or(settings.Quality, r.Quality, recap.Standard)
		r.EveryClip = *cmp.Or(settings.EveryClip, &r.EveryClip)
	}, catalog.Scan, catalog.Clip)
	d.edit(func(r *catalog.Recipe) {
		if r.Language = cmp.Or(settings.Language, r.Language); r.Language == "auto" {
			r.Language = ""
		}
	}, catalog.Speech, catalog.Text)
	if err := p.pinSubtitles(ctx, d, base, want); err != nil {
		return nil, err
	}
	if err := p.pinModels(ctx, d, base, want); err != nil {
		return nil, err
	}
	d.pinWriter(settings.Writer)
	return d, p.pinFrames(ctx, d, base)
}

// Check reports what is wrong with settings, as far as that can be told without their models.
func Check(settings recap.Settings) error {
	if !slices.Contains([]recap.Quality{"", recap.Fast, recap.Standard, recap.Thorough}, settings.Quality) {
		return recap.Errorf(recap.Invalid, "%q is not a quality", settings.Quality).Fix("choose fast, standard or thorough")
	}
	if settings.Language != "" && settings.Language != "auto" {
		if err := whisper.CheckLanguage(settings.Language); err != nil {
			return err
		}
	}
	if settings.Retention != 0 && settings.Retention < leastRetention {
		return recap.Errorf(recap.Invalid, "the retention is shorter than %d seconds", leastRetention).Fix("give a time such as 12h")
	}
	if settings.Writer.URL == recap.NoWriter {
		settings.Writer.URL = ""
	}
	return cmp.Or(checkURL("captioner", settings.Captioner.URL), checkURL("writer", settings.Writer.URL))
}

func checkURL(role, text string) error {
	switch address, err := url.Parse(text); {
	case text == "":
	case err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return recap.Errorf(recap.Invalid, "the %s's URL is not an http or https address", role).Fix("write it as http://localhost:11434/v1")
	case address.User != nil:
		return recap.Errorf(recap.Invalid, "the %s's URL holds a password, and URLs are stored", role).
			Fix("give the key in RECAP_%s_KEY", strings.ToUpper(role))
	}
	return nil
}

// pinEndpoint has an endpoint make a stage. Its model may be left out if the stage has that URL already.
func (d *draft) pinEndpoint(endpoint recap.Endpoint, stage catalog.Stage) {
	d.edit(func(r *catalog.Recipe) {
		if r.URL == endpoint.URL {
			endpoint.Model = cmp.Or(endpoint.Model, r.Model)
		}
		r.URL, r.Model, r.Revision = endpoint.URL, endpoint.Model, ""
	}, stage)
}

// pinWriter gives the upper levels to the writer that is asked for or that they have, or else to the clips' captioner.
func (d *draft) pinWriter(writer recap.Endpoint) {
	clip := d.recipes[catalog.Clip]
	for _, stage := range []catalog.Stage{catalog.Segment, catalog.Summary} {
		switch {
		case writer.URL == recap.NoWriter || writer.URL == "" && !d.recipes[stage].Writer:
			d.edit(func(r *catalog.Recipe) {
				r.URL, r.Model, r.Revision, r.Writer = clip.URL, clip.Model, clip.Revision, false
			}, stage)
		case writer.URL != "":
			d.pinEndpoint(writer, stage)
			d.edit(func(r *catalog.Recipe) { r.Writer = true }, stage)
		}
	}
}

func (p *Pipeline) pinModels(ctx context.Context, d *draft, base catalog.Edition, want wish) error {
	type choice struct {
		asked, fallback string
		needed          bool
		stage           catalog.Stage
	}
	settings := want.settings
	if settings.TextModel == multilingual {
		settings.TextModel = models.MultilingualTextModel
	}
	d.edit(func(r *catalog.Recipe) { r.Chosen = r.Chosen || settings.TextModel != "" }, catalog.Embed)
	choices := []choice{
		{"", models.DefaultFrameModel, base.Picture.Present, catalog.Scan},
		{settings.SpeechModel, models.DefaultSpeechModel, base.Sound.Present && !d.hasCues(), catalog.Speech},
		{settings.TextModel, models.DefaultTextModel, true, catalog.Embed},
	}
	if endpoint := settings.Captioner; endpoint.URL != "" {
		d.pinEndpoint(endpoint, catalog.Clip)
	} else if endpoint.Model != "" || d.recipes[catalog.Clip].URL == "" {
		device, _ := p.models.Device() // Check reports the error
		choices = append(choices, choice{endpoint.Model, device.Captioner(), true, catalog.Clip})
	}
	for _, c := range choices {
		ref := d.recipes[c.stage].Ref()
		folderMayHaveChanged := want.redo && filepath.IsAbs(ref.Name)
		if c.asked == "" && !folderMayHaveChanged && (ref.Revision != "" || !c.needed) {
			continue
		}
		ref, err := p.models.Resolve(ctx, cmp.Or(c.asked, ref.Name, c.fallback))
		if err != nil {
			return err
		}
		d.edit(func(r *catalog.Recipe) { r.URL, r.Model, r.Revision = "", ref.Name, ref.Revision }, c.stage)
	}
	return nil
}
