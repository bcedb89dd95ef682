package videorecap

import (
	"fmt"
	"maps"
	"slices"

	"github.com/recap/recap"
)

// MissingTensor is the error for a tensor that the network needs and the weights lack.
type MissingTensor string

func (name MissingTensor) Error() string { return "the weights have no tensor " + string(name) }

// Tensors returns the names of the tensors that the network uses, given the shapes of those that there are. It fails
// if the configuration is impossible, or a tensor is missing or has another shape than the configuration implies.
func (c Config) Tensors(shapes map[string][]int) ([]string, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	needed := c.Shapes(shapes)
	names := slices.Sorted(maps.Keys(needed))
	for _, name := range names {
		if found, ok := shapes[name]; !ok {
			return nil, MissingTensor(name)
		} else if !slices.Equal(found, needed[name]) {
			return nil, fmt.Errorf("the tensor %s has the shape %v, where the settings imply %v", name, found, needed[name])
		}
	}
	return names, nil
}

// Shapes returns the shape of each tensor that the network uses. The tensors that there are decide what the
// configuration does not: the numbers of queries, the widths of the MLPs, and whether lm_head is tied.
func (c Config) Shapes(shapes map[string][]int) map[string][]int {
	v := &inventory{shapes: shapes, needed: map[string][]int{}}
	if _, ok := c.Levels[recap.Clip]; ok {
		v.encoder(c.Encoder)
	}
	for _, level := range c.Levels {
		if level.Video != None {
			v.mapper(c.Mapper, level.Weights+".video", c.Encoder.Width)
		}
		if level.TextTokens > 0 {
			v.mapper(c.Mapper, level.Weights+".text", c.Decoder.Width)
		}
		v.decoder(gpt{c.Decoder, level.Weights + ".text_decoder."}, c.Mapper.Width)
	}
	return v.needed
}

type inventory struct{ shapes, needed map[string][]int }

func (v *inventory) need(name string, shape ...int) { v.needed[name] = shape }

// rowsOf is the first dimension of a shape, and at least 1.
func rowsOf(shape []int) int {
	if len(shape) == 0 {
		return 1
	}
	return max(shape[0], 1)
}

// layers needs layers whose weights have a row for each output. Without inputs they are norms.
func (v *inventory) layers(prefix string, names []string, outputs int, inputs ...int) {
	for _, name := range names {
		v.need(prefix+name+".weight", append([]int{outputs}, inputs...)...)
		v.need(prefix+name+".bias", outputs)
	}
}

func (v *inventory) mlp(prefix, up, down string, width int) {
	hidden := rowsOf(v.shapes[prefix+up+".bias"])
	v.layers(prefix, []string{up}, hidden, width)
	v.layers(prefix, []string{down}, width, hidden)
}

func (v *inventory) encoder(e Encoder) {
	v.need(EncoderPrefix+"patch_embed.proj.weight", e.Width, 3, e.PatchSize, e.PatchSize)
	v.need(EncoderPrefix+"cls_token", 1, 1, e.Width)
	v.need(EncoderPrefix+"pos_embed", 1, 1+e.patches(), e.Width)
	v.need(EncoderPrefix+"temporal_embed", 1, e.Frames, e.Width)
	v.layers(EncoderPrefix, []string{"ln_pre", "norm"}, e.Width)
	for layer := range e.Layers {
		at := layerName(EncoderPrefix+"blocks.", layer)
		v.layers(at, []string{"norm1", "norm2", "norm3"}, e.Width)
		v.layers(at, []string{"attn.qkv", "timeattn.qkv"}, 3*e.Width, e.Width)
		v.layers(at, []string{"attn.proj", "timeattn.proj"}, e.Width, e.Width)
		v.mlp(at, "mlp.fc1", "mlp.fc2", e.Width)
	}
}

func (v *inventory) mapper(m Mapper, modality string, source int) {
	attention := func(at string, source int) {
		v.layers(at, []string{"self.query", "output.dense"}, m.Width, m.Width)
		v.layers(at, []string{"self.key", "self.value"}, m.Width, source)
		v.layers(at, []string{"output.LayerNorm"}, m.Width)
	}
	bert := modality + bertInfix
	v.need(modality+"_queries", rowsOf(v.shapes[modality+"_queries"]), m.Width)
	v.layers(bert, []string{"embeddings.LayerNorm"}, m.Width)
	for layer := range m.Layers {
		at := layerName(bert+"encoder.layer.", layer)
		if attention(at+"attention.", m.Width); layer%m.CrossEvery == 0 {
			attention(at+"crossattention.", source)
		}
		v.mlp(at, "intermediate_query.dense", "output_query.dense", m.Width)
		v.layers(at, []string{"output_query.LayerNorm"}, m.Width)
	}
}

func (v *inventory) conv(name string, inputs, outputs int) {
	v.need(name+".weight", inputs, outputs)
	v.need(name+".bias", outputs)
}

func (v *inventory) decoder(d gpt, source int) {
	mlp := func(at string) {
		hidden := rowsOf(v.shapes[at+"c_fc.bias"])
		v.conv(at+"c_fc", d.Width, hidden)
		v.conv(at+"c_proj", hidden, d.Width)
	}
	v.need(d.prefix+"transformer.wte.weight", d.Vocabulary, d.Width)
	v.need(d.prefix+"transformer.wpe.weight", d.Positions, d.Width)
	v.layers(d.prefix, []string{"transformer.ln_f"}, d.Width)
	if head := d.prefix + "lm_head.weight"; v.shapes[head] != nil {
		v.need(head, d.Vocabulary, d.Width)
	}
	for layer := range d.Layers {
		at := d.block(layer)
		v.layers(at, []string{"ln_1", "ln_2"}, d.Width)
		v.conv(at+"attn.c_attn", d.Width, 3*d.Width)
		v.conv(at+"attn.c_proj", d.Width, d.Width)
		if mlp(at + "mlp."); !d.gated(layer) {
			continue
		}
		v.layers(at, []string{"ln_cross_attn", "ln_2_crossattention"}, d.Width)
		v.conv(at+"crossattention.q_attn", d.Width, d.Width)
		v.conv(at+"crossattention.c_attn", source, 2*d.Width)
		v.conv(at+"crossattention.c_proj", d.Width, d.Width)
		mlp(at + "mlp_crossattention.")
		v.need(at + "alpha_cattn")
		v.need(at + "alpha_dense")
	}
}
