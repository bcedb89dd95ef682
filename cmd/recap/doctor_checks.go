package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/cpu"

	"github.com/recap/recap"
	"github.com/recap/recap/api/keys"
	"github.com/recap/recap/internal/scratch"
	"github.com/recap/recap/llm"
	"github.com/recap/recap/media/screentext"
	"github.com/recap/recap/models"
	"github.com/recap/recap/models/hub"
)

const (
	installFFmpeg = "install ffmpeg 5.1 or later: apt install ffmpeg, or brew install ffmpeg"
	// checkPatience allows for an endpoint that has to load its model.
	checkPatience = time.Minute
)

// examinations check what the flags would have recap use. They download and change nothing.
func (s *session) examinations() []examination {
	config, settings := s.models(), s.settings()
	set := models.New(config)
	device, _ := set.Device() // Check reports the error
	all := []examination{
		{"ffmpeg", broken, examineFFmpeg("ffmpeg")},
		{"ffprobe", broken, examineFFmpeg("ffprobe")},
		{"encoders", lacking, examineEncoders},
		{"tesseract", lacking, func(ctx context.Context) (string, error) {
			return "on-screen text can be read", screentext.Check(ctx, s.Language)
		}},
		{"runtime", broken, func(context.Context) (string, error) { return "ONNX Runtime loads", set.Check() }},
		{"device", healthy, func(context.Context) (string, error) { return describeDevice(device), nil }},
		{"library", broken, examineFolder(s.dataDir, "--data", s.Reserve)},
		{"model cache", broken, examineFolder(hub.New(config.Hub).Dir, "--models", 0)},
	}
	if s.Database != "" {
		all = append(all, examination{"database", broken, s.cluster().ExamineDatabase}, examination{"storage", broken, s.cluster().ExamineStorage})
	}
	if s.Qdrant != "" {
		all = append(all, examination{"qdrant", broken, s.examineQdrant})
	}
	model := func(role, name string) { all = append(all, examination{role, broken, examineModel(config.Hub, name)}) }
	remote := func(role string, at recap.Endpoint) {
		if isURL(at.URL) {
			all = append(all, examination{role, broken, examineEndpoint(at)})
		}
	}
	if remote("captioner", settings.Captioner); settings.Captioner.URL == "" {
		model("captioner", cmp.Or(settings.Captioner.Model, device.Captioner()))
	}
	if filepath.IsAbs(settings.Captioner.Model) {
		all = append(all, examination{"network", broken, examineNetwork(config, settings.Captioner.Model)})
	}
	if settings.TextModel == "multilingual" {
		settings.TextModel = models.MultilingualTextModel
	}
	model("frame model", models.DefaultFrameModel)
	model("speech model", cmp.Or(settings.SpeechModel, models.DefaultSpeechModel))
	model("text model", cmp.Or(settings.TextModel, models.DefaultTextModel))
	if remote("llm", s.llm()); s.LLMURL == "" {
		model("ranker", models.DefaultRanker)
		model("extractor", models.DefaultExtractor)
	}
	remote("writer", settings.Writer)
	return all
}

func runFFmpeg(ctx context.Context, program string, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, program, args...).Output()
	if err != nil {
		return "", recap.Errorf(recap.Unavailable, "%s does not run", program).Fix(installFFmpeg).Wrap(err)
	}
	return string(output), nil
}

// examineFFmpeg passes a build from git, whose version has no number.
func examineFFmpeg(program string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		output, err := runFFmpeg(ctx, program, "-version")
		version, _, _ := strings.Cut(output, " Copyright")
		if match := regexp.MustCompile(`version n?(\d{1,2}\.\d)`).FindStringSubmatch(version); match != nil {
			if number, _ := strconv.ParseFloat(match[1], 64); number < 5.1 {
				return "", recap.Errorf(recap.Unavailable, "%s is too old", version).Fix(installFFmpeg)
			}
		}
		return version, err
	}
}

func examineEncoders(ctx context.Context) (string, error) {
	output, err := runFFmpeg(ctx, "ffmpeg", "-hide_banner", "-encoders")
	if err == nil && (!strings.Contains(output, " libx264 ") || !strings.Contains(output, " aac ")) {
		err = recap.Errorf(recap.Unavailable, "ffmpeg lacks libx264 or aac, so clips cannot be cut").Fix("install a build of ffmpeg that has both")
	}
	return "libx264 and aac, for clips", err
}

func describeDevice(chosen models.Device) string {
	device := fmt.Sprintf("CPU, %s, %d cores", runtime.GOARCH, runtime.GOMAXPROCS(0))
	switch {
	case cpu.X86.HasAVX512VNNI:
		device += ", AVX-512 VNNI"
	case cpu.X86.HasAVX2:
		device += ", AVX2"
	case cpu.ARM64.HasASIMDDP:
		device += ", dot product instructions"
	}
	return device + "; the models run on " + chosen.String()
}

func examineFolder(locate func() (string, error), flag string, reserve byteSize) func(context.Context) (string, error) {
	return func(context.Context) (string, error) {
		dir, err := locate()
		if err != nil {
			return "", err
		}
		free, err := writableSpace(dir)
		if err != nil {
			return "", recap.Errorf(recap.Unavailable, "cannot write to %s", dir).Fix("choose a folder of your own with %s", flag).Wrap(err)
		}
		found := fmt.Sprintf("%s, with %s free", dir, humanize.Bytes(free))
		if free <= uint64(reserve) {
			return "", recap.Errorf(recap.NoSpace, "%s, is too full", found).Fix("free some space, or choose another disk with %s", flag)
		}
		return found, nil
	}
}

// writableSpace judges a folder that is not there yet by the one that it would be made in.
func writableSpace(dir string) (uint64, error) {
	const writeAndSearch = 0o3
	nearest := absolute(dir)
	for _, err := os.Stat(nearest); errors.Is(err, fs.ErrNotExist); _, err = os.Stat(nearest) {
		nearest = filepath.Dir(nearest)
	}
	var disk syscall.Statfs_t
	err := cmp.Or(syscall.Access(nearest+"/", writeAndSearch), syscall.Statfs(nearest, &disk))
	return disk.Bavail * uint64(disk.Bsize), err
}

// examineModel passes a model that is here, or that the hub has. Its answer is not kept, since that would pin a revision.
func examineModel(source hub.Config, name string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		offline := source
		offline.Offline = true
		err := hasWeights(ctx, hub.New(offline), name)
		if err == nil || source.Offline || filepath.IsAbs(name) {
			return name + " is here", err
		}
		var remove func()
		if source.Dir, remove, err = scratch.Dir(); err != nil {
			return "", err
		}
		defer remove()
		_, err = hub.New(source).Resolve(ctx, name)
		return name + " will be downloaded when it is first needed", err
	}
}

// examineNetwork checks a Video ReCap folder's settings against its weights.
func examineNetwork(config models.Config, dir string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		set := models.New(config)
		defer set.Close()
		ref, err := set.Resolve(ctx, dir)
		if err != nil {
			return "", err
		}
		model, err := set.VideoReCap(ctx, ref)
		if model == nil || err != nil {
			return "the captioner is not Video ReCap's own", err
		}
		return fmt.Sprintf("Video ReCap, with %d of 3 levels", len(model.Levels)), model.CheckCaptions()
	}
}

func hasWeights(ctx context.Context, cache *hub.Client, name string) error {
	ref, err := cache.Resolve(ctx, name)
	if err != nil {
		return err
	}
	if _, err = cache.File(ctx, ref, "model.safetensors.index.json"); err != nil {
		_, err = cache.File(ctx, ref, "model.safetensors")
	}
	return err
}

// examineEndpoint asks for one word, which tries the URL, the key and the model together.
func examineEndpoint(endpoint recap.Endpoint) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		const tokens = 16
		client := llm.New(endpoint)
		client.Timeout, client.Patience = checkPatience, 0
		if _, err := llm.Ask(ctx, client, "", "Reply with the word OK.", nil, tokens); err != nil {
			return "", err
		}
		model, err := client.Model(ctx)
		return model + " answers", err
	}
}

func (s *session) examineServer(ctx context.Context) (string, error) {
	session, err := s.client.Session(ctx)
	if key := (keys.Key{Rights: session.Rights}); session.KeysRequired {
		return "it accepts the " + access(key) + " key for " + reach(key), err
	}
	return "it answers, and needs no key", err
}
