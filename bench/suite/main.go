// Suite times recap's features through each of its interfaces, on generated inputs and on a tenth of each. It prints
// a table and writes the same as JSON. bench/README.md describes the parts.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
)

type suite struct {
	Parts   []string `default:"clip,hd,camera,talk,files,library,rebuild,index" enum:"clip,hd,camera,talk,files,library,rebuild,index" help:"Any of ${enum}."`
	Size    float64  `default:"1" help:"Scales what is ingested. At 1, a long video has an hour and there are 1,000 short files."`
	Hours   int      `default:"1000" help:"Of the large library."`
	Prepare bool     `help:"Only make the inputs that are missing."`

	Recap   string `default:"bin/recap" type:"existingfile" help:"The program to time."`
	Runtime string `name:"onnxruntime" env:"RECAP_ONNXRUNTIME" help:"ONNX Runtime's shared library."`
	Dir     string `default:"bench/out/inputs" type:"path" help:"Where inputs are kept. Empty it when the next three flags change."`
	Footage string `type:"existingfile" help:"The video that inputs are made from. The default is the demo's."`
	Lines   string `type:"existingfile" help:"Sentences for the large library, one a line. The default is the footage's captions."`
	Queries string `type:"existingfile" help:"Searches, one a line."`
	JSON    string `default:"bench/out/suite.json" type:"path" help:"Where to write the results."`

	report
	asked int
}

// part makes its input, or a tenth of it, and times features on that.
type part struct {
	name string
	make func(ctx context.Context, share float64) (string, error)
	time func(ctx context.Context, input string) error
}

func main() {
	var s suite
	kong.Parse(&s)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func (s *suite) parts() []part {
	return []part{
		{"clip", s.clip, s.timeClip},
		{"hd", s.looped("hd", s.hdPiece), s.timeAdding},
		{"camera", s.looped("camera", s.cameraPiece), s.timeAdding},
		{"talk", s.looped("talk", talkPiece), s.timeAdding},
		{"files", s.shortFiles, s.timeAdding},
		{"library", s.archive, s.timeFeatures},
		{"rebuild", s.archive, s.timeRebuild},
		// It runs in this process, and comes last because Linux counts a parent's peak memory in that of later children.
		{"index", s.archive, s.timeIndex},
	}
}

func (s *suite) run(ctx context.Context) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	var failed error
	for _, p := range s.parts() {
		if slices.Contains(s.Parts, p.name) && ctx.Err() == nil {
			failed = errors.Join(failed, s.runPart(ctx, p))
		}
	}
	if s.Prepare {
		return failed
	}
	return errors.Join(failed, s.write(os.Stdout, s.JSON))
}

func (s *suite) runPart(ctx context.Context, p part) error {
	shares := []float64{0.1, 1}
	if p.name == "clip" {
		shares = shares[1:]
	}
	for _, share := range shares {
		input, err := p.make(ctx, share)
		if err == nil && !s.Prepare {
			s.begin(p.name, filepath.Base(input), share < 1)
			err = p.time(ctx, input)
		}
		if err != nil {
			log.Printf("%s failed: %v", p.name, err)
			return fmt.Errorf("the part %s failed", p.name)
		}
	}
	return nil
}
