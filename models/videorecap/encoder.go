package videorecap

import "github.com/recap/recap/models/onnx"

// EncoderPrefix starts the names of the encoder's tensors.
const EncoderPrefix = "vision_model."

// graph turns one clip's pixels, [frames, 3, size, size], into its tokens: CLS, then each frame's patches.
func (e Encoder) graph(g *onnx.Graph) {
	b := onnx.Block{Heads: e.Heads, Epsilon: 1e-6}
	inTime, inSpace := e.group(g, e.patches(), 1, e.patches()), e.group(g, e.Frames, e.patches(), 1)
	x := g.Norm(e.embed(g), EncoderPrefix+"ln_pre", onnx.Block{Epsilon: 1e-5})
	for layer := range e.Layers {
		at := layerName(EncoderPrefix+"blocks.", layer)
		timed := g.Op("Add", x, inTime.attend(g, g.Norm(x, at+"norm3", b), at+"timeattn", b))
		x = g.Op("Add", x, inSpace.attend(g, g.Norm(timed, at+"norm1", b), at+"attn", b))
		x = g.Residual(x, at+"norm2", b, func(x onnx.Value) onnx.Value {
			return g.Linear(g.OpWith("ms.QuickGelu", onnx.Attributes{"alpha": 1.702}, g.Linear(x, at+"mlp.fc1")), at+"mlp.fc2")
		})
	}
	g.Output(g.Norm(x, EncoderPrefix+"norm", b))
}

func (e Encoder) embed(g *onnx.Graph) onnx.Value {
	side, patch, places := e.ImageSize/e.PatchSize, e.PatchSize, g.Weight(EncoderPrefix+"pos_embed")
	x := g.Transpose(g.Reshape(g.Input(onnx.Float), e.Frames, 3, side, patch, side, patch), 0, 2, 4, 1, 3, 5)
	x = g.Linear(g.Reshape(x, e.Frames, e.patches(), -1), EncoderPrefix+"patch_embed.proj") // [frames, patches, width]
	x = g.Op("Add", x, g.Slice(places, 1, 1, 1+e.patches()))
	x = g.Op("Add", x, g.Reshape(g.Weight(EncoderPrefix+"temporal_embed"), e.Frames, 1, -1))
	return g.Concat(1, g.Op("Add", g.Weight(EncoderPrefix+"cls_token"), g.Slice(places, 1, 0, 1)), g.Reshape(x, 1, -1, e.Width))
}

// grouping divides the patches into groups that attend within themselves and to CLS. Its values list tokens.
type grouping struct {
	count, width  int
	queries, keys onnx.Value
	homes         onnx.Value // where each token is among CLS and the queries
}

// group makes count groups, of which patch j of group i is number i*across + j*along.
func (e Encoder) group(g *onnx.Graph, count, across, along int) grouping {
	var queries, keys []int
	homes := make([]int, e.tokens())
	for i := range count {
		keys = append(keys, 0)
		for j := range e.Frames * e.patches() / count {
			token := 1 + i*across + j*along
			queries, keys = append(queries, token), append(keys, token)
			homes[token] = len(queries)
		}
	}
	return grouping{count, e.Width, g.Ints(queries...), g.Ints(keys...), g.Ints(homes...)}
}

// attend is one half of divided space-time attention. CLS sees every token in both.
func (p grouping) attend(g *onnx.Graph, x onnx.Value, name string, b onnx.Block) onnx.Value {
	take := func(x, tokens onnx.Value, groups int) onnx.Value {
		return g.Reshape(g.OpWith("Gather", onnx.Attributes{"axis": 1}, x, tokens), groups, -1, p.width)
	}
	qkv := g.Ops(3, "Split", onnx.Attributes{"axis": 2, "num_outputs": 3}, g.Linear(x, name+".qkv"))
	cls := g.Attend(g.Slice(qkv[0], 1, 0, 1), qkv[1], qkv[2], b)
	patches := g.Attend(take(qkv[0], p.queries, p.count), take(qkv[1], p.keys, p.count), take(qkv[2], p.keys, p.count), b)
	return g.Linear(take(g.Concat(1, cls, g.Reshape(patches, 1, -1, p.width)), p.homes, 1), name+".proj")
}
