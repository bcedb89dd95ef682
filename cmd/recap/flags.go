package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/library"
	"github.com/recap/recap/models"
	"github.com/recap/recap/models/hub"
)

// flags apply to every command.
type flags struct {
	Data       string `placeholder:"DIR" help:"The library's folder. The default is recap in XDG_DATA_HOME or ~/.local/share."`
	Server     string `placeholder:"URL" help:"Use the library of a recap server instead, with the API key in RECAP_KEY. Files are uploaded."`
	Collection string `placeholder:"NAME" help:"The collection to use, instead of \"default\"."`
	JSON       bool   `help:"Print JSON, one object a line."`

	Quality   recap.Quality `group:"Ingestion" placeholder:"LEVEL" help:"fast, standard or thorough: how many frames of each clip are seen."`
	EveryClip *bool         `group:"Ingestion" help:"Caption clips whose picture has not changed, too."`
	Language  string        `group:"Ingestion" placeholder:"CODE" help:"The language of speech and on-screen text, such as es, or auto."`
	modelFlags

	answerFlags

	linkFlags
	liveFlags
	indexFlags
	clusterFlags
	deviceFlags

	Models      string `group:"Built-in models" placeholder:"DIR" help:"Where they are kept. The default is recap/models in the user's cache folder."`
	Onnxruntime string `group:"Built-in models" placeholder:"FILE" help:"ONNX Runtime's library. The default is the one beside this program."`
}

// modelFlags choose what ingestion runs on.
type modelFlags struct {
	Captioner      string `group:"Ingestion" placeholder:"NAME|DIR|URL" help:"A SmolVLM2 or Video ReCap model, or an OpenAI-compatible vision endpoint whose key is in RECAP_CAPTIONER_KEY."`
	CaptionerModel string `group:"Ingestion" placeholder:"NAME" help:"The model at the captioner's URL."`
	Writer         string `group:"Ingestion" placeholder:"URL|none" help:"An OpenAI-compatible endpoint that writes segment descriptions and the summary from text, whose key is in RECAP_WRITER_KEY."`
	WriterModel    string `group:"Ingestion" placeholder:"NAME" help:"The model at the writer's URL."`
	SpeechModel    string `group:"Ingestion" placeholder:"NAME|DIR" help:"A Whisper model."`
	TextModel      string `group:"Ingestion" placeholder:"NAME|DIR" help:"The sentence model for search. The default follows the video's language."`
}

// answerFlags choose what answers questions.
type answerFlags struct {
	LLMURL      string        `group:"Answering" name:"llm-url" placeholder:"URL" help:"An OpenAI-compatible endpoint that answers questions, whose key is in RECAP_LLM_KEY."`
	LLMModel    string        `group:"Answering" name:"llm-model" placeholder:"NAME" help:"The model at that URL."`
	LLMContext  int           `group:"Answering" name:"llm-context" placeholder:"TOKENS" help:"The most in one request, reply included. The default is 32000."`
	LLMSteps    int           `group:"Answering" name:"llm-steps" placeholder:"N" help:"The model's turns for one question; 1 is no tools. The default is 10."`
	LLMTokens   int           `group:"Answering" name:"llm-tokens" placeholder:"TOKENS" help:"Sent and received for one question. The default is 150000."`
	LLMTimeout  time.Duration `group:"Answering" name:"llm-timeout" placeholder:"TIME" help:"For one question, such as 90s. The default is 5m."`
	LLMNoFrames bool          `group:"Answering" name:"llm-no-frames" help:"Send the endpoint text only. The built-in model looks at frames."`
	LLMPrompts  string        `group:"Answering" name:"llm-prompts" placeholder:"DIR" help:"Templates that replace the built-in prompts of the same names."`
}

// Validate is called by kong.
func (f *flags) Validate() error {
	if f.CaptionerModel != "" && !isURL(f.Captioner) {
		return recap.Errorf(recap.Invalid, "--captioner-model needs --captioner URL")
	}
	if f.WriterModel != "" && f.Writer == "" {
		return recap.Errorf(recap.Invalid, "--writer-model needs --writer URL")
	}
	if f.LLMModel != "" && f.LLMURL == "" {
		return recap.Errorf(recap.Invalid, "--llm-model needs --llm-url")
	}
	return cmp.Or(f.models().Check(), library.CheckSettings(f.settings()), library.CheckAnswering(f.answering()))
}

func (f *flags) dataDir() (string, error) {
	if f.Data != "" {
		return filepath.Abs(f.Data)
	}
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "recap"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", recap.Errorf(recap.Invalid, "there is no home folder for the library").Fix("name a folder with --data")
	}
	return filepath.Join(home, ".local", "share", "recap"), nil
}

// settings holds only what was given, so that a video keeps the rest of its own.
func (f *flags) settings() recap.Settings {
	captioner := recap.Endpoint{Model: modelName(f.Captioner)}
	if isURL(f.Captioner) {
		captioner = endpoint(f.Captioner, f.CaptionerModel, "RECAP_CAPTIONER_KEY")
	}
	return recap.Settings{
		Quality: f.Quality, EveryClip: f.EveryClip, Language: f.Language,
		Captioner: captioner, SpeechModel: modelName(f.SpeechModel), TextModel: modelName(f.TextModel),
		Writer: endpoint(f.Writer, f.WriterModel, "RECAP_WRITER_KEY"), Retention: f.Retention.Seconds(),
	}
}

func (f *flags) models() models.Config {
	source := hub.FromEnv()
	source.Dir = f.Models
	return models.Config{Hub: source, Runtime: f.Onnxruntime, Device: f.Device, Precision: f.precision()}
}

func (f *flags) llm() recap.Endpoint { return endpoint(f.LLMURL, f.LLMModel, "RECAP_LLM_KEY") }

// endpoint reads a key only to go with a URL.
func endpoint(url, model, keyVariable string) recap.Endpoint {
	if url == "" {
		return recap.Endpoint{}
	}
	return recap.Endpoint{URL: url, Model: model, Key: os.Getenv(keyVariable)}
}

func (f *flags) answering() recap.Answering {
	return recap.Answering{
		Endpoint: f.llm(), Context: f.LLMContext, Steps: f.LLMSteps, Tokens: f.LLMTokens, Seconds: f.LLMTimeout.Seconds(),
		NoFrames: f.LLMNoFrames, Prompts: absolute(f.LLMPrompts),
	}
}

func isURL(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && !strings.Contains(scheme, "/")
}

// modelName makes a model's folder absolute, and leaves its name on the hub as it is.
func modelName(name string) string {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return absolute(name)
	}
	return name
}

// absolute prepares a path for the library's owner, which may run in another folder. An empty path stays empty.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" {
		return full
	}
	return path
}

// filters choose videos by where they lie and when they were recorded.
type filters struct {
	Folder string `placeholder:"DIR" help:"Only videos in this folder or below it."`
	Since  period `placeholder:"DATE" help:"Only videos recorded on this day or later."`
	Until  period `placeholder:"DATE" help:"Only videos recorded on this day or earlier."`
}

func (f filters) scope(collection string) recap.Scope {
	return recap.Scope{Collection: collection, Folder: absolute(f.Folder), Since: f.Since.start, Until: f.Until.end}
}

// period is a day in the local time zone, or an instant.
type period struct{ start, end time.Time }

func (p *period) UnmarshalText(text []byte) error {
	if day, err := time.ParseInLocation(time.DateOnly, string(text), time.Local); err == nil {
		*p = period{day, day.AddDate(0, 0, 1)}
		return nil
	}
	instant, err := time.Parse(time.RFC3339, string(text))
	if err != nil {
		return recap.Errorf(recap.Invalid, "%q is not a date like 2025-03-31 or 2025-03-31T14:00:00Z", text)
	}
	*p = period{instant, instant}
	return nil
}

// clock is a time in a video, in seconds.
type clock float64

func (c *clock) UnmarshalText(text []byte) error {
	seconds, err := recap.ParseClock(string(text))
	*c = clock(seconds)
	return err
}
