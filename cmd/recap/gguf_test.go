package main_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap/models/hub"
	"github.com/recap/recap/models/modelstest"
)

// smallLLM is published only as safetensors, so the test writes it in llama.cpp's format.
const smallLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"

// gguf is a part of a file in version 3 of that format.
type gguf struct{ bytes.Buffer }

func (g *gguf) put(values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			g.put(uint64(len(text)), []byte(text))
		} else if err := binary.Write(g, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
}

func (g *gguf) align() { g.Write(make([]byte, -g.Len()&31)) }

// entry writes a key, the number of its value's type, and the value.
func (g *gguf) entry(key string, value any) {
	const whole, signed, float, text, list = uint32(4), uint32(5), uint32(6), uint32(8), uint32(9)
	switch value := value.(type) {
	case uint32:
		g.put(key, whole, value)
	case float32:
		g.put(key, float, value)
	case string:
		g.put(key, text, value)
	case []int32:
		g.put(key, list, signed, uint64(len(value)), value)
	case []string:
		g.put(key, list, text, uint64(len(value)))
		for _, item := range value {
			g.put(item)
		}
	}
}

// writeSmallLLM returns the path of the model as GGUF.
func writeSmallLLM(t *testing.T) string {
	cache := hub.New(modelstest.Config().Hub)
	ref, err := cache.Resolve(t.Context(), smallLLM)
	require.NoError(t, err)
	file := func(name string) []byte {
		path, err := cache.File(t.Context(), ref, name)
		require.NoError(t, err)
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		return content
	}
	weights, err := safetensors.Deserialize(file("model.safetensors"))
	require.NoError(t, err)
	entries := llamaEntries(t, file)

	var head, data gguf
	head.put([]byte("GGUF"), uint32(3), uint64(weights.Len()), uint64(len(entries)))
	for key, value := range entries {
		head.entry(key, value)
	}
	rename := strings.NewReplacer("model.embed_tokens", "token_embd", "model.norm", "output_norm", "model.layers", "blk",
		"input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm", "self_attn.o_proj", "attn_output",
		"self_attn.", "attn_", "mlp.", "ffn_", "_proj", "")
	for _, tensor := range weights.Tensors() {
		require.Equal(t, safetensors.BF16, tensor.TensorView.DType())
		shape := slices.Clone(tensor.TensorView.Shape())
		slices.Reverse(shape)
		kind, content := llamaTensor(tensor.Name, shape, tensor.TensorView.Data())
		head.put(rename.Replace(tensor.Name), uint32(len(shape)), shape, kind, uint64(data.Len()))
		data.Write(content)
		data.align()
	}
	head.align()
	path := filepath.Join(t.TempDir(), "small.gguf")
	require.NoError(t, os.WriteFile(path, append(head.Bytes(), data.Bytes()...), 0o600))
	return path
}

// llamaTensor widens norms to float32, and pairs the rows of each head that rotary embeddings turn together.
func llamaTensor(name string, shape []uint64, halves []byte) (kind uint32, content []byte) {
	const float32Kind, bfloat16Kind, headRows = 0, 30, 64
	switch {
	case len(shape) == 1:
		for half := range slices.Chunk(halves, 2) {
			content = append(content, 0, 0, half[0], half[1])
		}
		return float32Kind, content
	case strings.Contains(name, ".q_proj") || strings.Contains(name, ".k_proj"):
		for rows := range slices.Chunk(slices.Collect(slices.Chunk(halves, 2*int(shape[0]))), headRows) {
			for i := range headRows / 2 {
				content = append(append(content, rows[i]...), rows[headRows/2+i]...)
			}
		}
		return bfloat16Kind, content
	}
	return bfloat16Kind, halves
}

func llamaEntries(t *testing.T, file func(string) []byte) map[string]any {
	var config map[string]any
	var words struct {
		Added []struct{ ID int } `json:"added_tokens"`
		Model struct {
			Vocab  map[string]int
			Merges []string
		}
	}
	require.NoError(t, json.Unmarshal(file("config.json"), &config))
	require.NoError(t, json.Unmarshal(file("tokenizer_config.json"), &config))
	require.NoError(t, json.Unmarshal(file("tokenizer.json"), &words))
	const normal, control = 1, 3
	tokens, kinds := make([]string, len(words.Model.Vocab)), slices.Repeat([]int32{normal}, len(words.Model.Vocab))
	for token, id := range words.Model.Vocab {
		tokens[id] = token
	}
	for _, added := range words.Added {
		kinds[added.ID] = control
	}
	number := func(key string) float64 { return config[key].(float64) }
	return map[string]any{
		"general.architecture": "llama", "llama.block_count": uint32(number("num_hidden_layers")),
		"llama.context_length": uint32(number("max_position_embeddings")), "llama.rope.freq_base": float32(number("rope_theta")),
		"llama.embedding_length": uint32(number("hidden_size")), "llama.feed_forward_length": uint32(number("intermediate_size")),
		"llama.attention.head_count": uint32(number("num_attention_heads")), "llama.attention.head_count_kv": uint32(number("num_key_value_heads")),
		"llama.attention.layer_norm_rms_epsilon": float32(number("rms_norm_eps")), "tokenizer.chat_template": config["chat_template"],
		"tokenizer.ggml.model": "gpt2", "tokenizer.ggml.pre": "smollm", "tokenizer.ggml.tokens": tokens,
		"tokenizer.ggml.token_type": kinds, "tokenizer.ggml.merges": words.Model.Merges,
		"tokenizer.ggml.bos_token_id": uint32(number("bos_token_id")), "tokenizer.ggml.eos_token_id": uint32(number("eos_token_id")),
	}
}
