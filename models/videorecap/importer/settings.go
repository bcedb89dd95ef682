package importer

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/recap/recap"
	"github.com/recap/recap/models/videorecap"
)

// What the authors' code fixes, and so its args do not hold.
const (
	headSize         = 64
	mapperCrossEvery = 2
	textTokens       = 512

	unifiedRows, unifiedTokens, unifiedSummaryTokens = 512, 77, 100 // as eval_unified.py sets them
)

func (c *checkpoint) text(arg string) string { return as[string](c.args[arg]) }
func (c *checkpoint) number(arg string) int  { return as[int](c.args[arg]) }

// config describes the checkpoint as a model of its own, but for the end token, and returns the name of its weights.
func (c *checkpoint) config() (config videorecap.Config, weights string, err error) {
	for arg, supported := range map[string]string{"vision_model_type": "timesformer", "video_mapper_type": "qformer", "text_mapper_type": "qformer"} {
		if given := c.text(arg); given != "" && given != supported {
			return config, "", fmt.Errorf("its %s is %.40q, and only the paper's %s is supported", arg, given, supported)
		}
	}
	config.Type = videorecap.Type
	if config.Levels, weights = c.levels(); config.Levels == nil {
		return config, "", fmt.Errorf("it was trained on the dataset %.40q, which is not a level of Video ReCap", c.text("dataset"))
	}
	modality := "video"
	if c.text("video_mapper_type") == "" {
		modality = "text"
	}
	words := c.shape("text_decoder.transformer.wte.weight")
	config.Mapper = videorecap.Mapper{Stack: c.stack(c.number("query_width"), modality+"_mapper.mapper.bert.encoder.layer.", ".output_query.dense.bias"), CrossEvery: mapperCrossEvery}
	config.Decoder = videorecap.Decoder{
		Stack: c.stack(words[1], "text_decoder.transformer.h.", ".ln_1.bias"), Vocabulary: words[0],
		Positions: c.shape("text_decoder.transformer.wpe.weight")[0], CrossEvery: c.number("cross_attn_freq"),
	}
	config.Encoder = c.encoder()
	return config, weights, c.checkQueries()
}

// stack counts the layers that have a tensor named prefix, their number, and suffix.
func (c *checkpoint) stack(width int, prefix, suffix string) videorecap.Stack {
	layers := 0
	for c.state[prefix+strconv.Itoa(layers)+suffix] != nil {
		layers++
	}
	return videorecap.Stack{Width: width, Layers: layers, Heads: width / headSize}
}

// encoder takes its frames from the weights: -U's training overwrites num_video_feat with that of the upper levels.
func (c *checkpoint) encoder() videorecap.Encoder {
	const at = videorecap.EncoderPrefix
	patch, side := c.shape(at + "patch_embed.proj.weight")[2], int(math.Sqrt(float64(c.shape(at + "pos_embed")[1])))
	return videorecap.Encoder{
		ImageSize: side * patch, PatchSize: patch, Frames: c.shape(at + "temporal_embed")[1],
		Stack: c.stack(c.number("video_feature_width"), at+"blocks.", ".norm1.bias"),
	}
}

func (c *checkpoint) checkQueries() error {
	for _, name := range []string{"video_queries", "text_queries"} {
		if found, stated := c.shape(name)[0], c.number("num_"+name); found != 0 && found != stated {
			return fmt.Errorf("it has %d %s, where its args say %d", found, name, stated)
		}
	}
	return nil
}

func (c *checkpoint) levels() (levels map[recap.Level]videorecap.Level, weights string) {
	clip := videorecap.Level{Video: videorecap.Tokens, MaxTokens: c.number("max_gen_tokens")}
	upper := videorecap.Level{Video: c.sampling(), Rows: c.number("num_video_feat"), MaxTokens: clip.MaxTokens}
	if c.text("text_mapper_type") != "" {
		upper.TextTokens = textTokens
	}
	if c.text("unify_type") != "" || c.text("dataset") == "unified" {
		return c.unified(clip, upper), "unified"
	}
	name := map[string]recap.Level{"clip_caption": recap.Clip, "segment_description": recap.Segment, "video_summary": recap.Summary}[c.text("dataset")]
	level := upper
	switch {
	case name == "":
		return nil, ""
	case name == recap.Clip:
		level = clip
	case c.text("text_feature_type") != "token":
		level.TextTokens = 0
	}
	if name == recap.Summary && c.text("video_feature_type") != "cls" {
		level.Video = videorecap.None
	}
	level.Weights = string(name)
	return map[recap.Level]videorecap.Level{name: level}, level.Weights
}

func (c *checkpoint) unified(clip, segment videorecap.Level) map[recap.Level]videorecap.Level {
	clip.Weights, clip.MaxTokens = "unified", unifiedTokens
	segment.Weights, segment.MaxTokens, segment.Rows = "unified", unifiedTokens, unifiedRows
	if c.text("hier_type") == "non_recur" {
		segment.TextTokens = 0
	}
	summary := segment
	summary.MaxTokens = unifiedSummaryTokens
	return map[recap.Level]videorecap.Level{recap.Clip: clip, recap.Segment: segment, recap.Summary: summary}
}

// sampling follows the authors' evaluation, in which rows that training drew at random are spaced evenly.
func (c *checkpoint) sampling() videorecap.Sampling {
	if c.text("video_mapper_type") == "" {
		return videorecap.None
	}
	given := c.text("video_sampling_type")
	known := map[string]videorecap.Sampling{"uniform": videorecap.Uniform, "random": videorecap.Uniform, "masking": videorecap.Masked}
	return cmp.Or(known[given], "unsupported")
}
