package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/models/videorecap/importer"
)

type importCommand struct {
	Checkpoints []string `arg:"" name:"checkpoint" help:"videorecap_clip.pt, with any of _segment.pt and _video.pt; or videorecap_unified.pt."`
	Out         string   `required:"" env:"-" short:"o" placeholder:"DIR" help:"The folder to make."`
	Tokenizer   string   `default:"openai-community/gpt2" placeholder:"NAME|DIR" help:"The model whose tokenizer.json the checkpoints use, if not GPT-2 on the hub."`
}

func (c *importCommand) Run(ctx context.Context, s *session) error {
	s.console.showWork("Importing")
	config, err := importer.Import(ctx, hub.New(s.models().Hub), importer.Request{Checkpoints: c.Checkpoints, Tokenizer: c.Tokenizer, Dir: c.Out})
	s.console.showWork("")
	if err != nil {
		return err
	}
	levels := slices.Sorted(maps.Keys(config.Levels))
	if s.console.json {
		return printJSON(s.console, map[string]any{"folder": absolute(c.Out), "levels": levels})
	}
	return s.console.print(recap.Printable(fmt.Sprintf("Imported the levels %v. Use them with --captioner %s", levels, c.Out)) + "\n")
}
