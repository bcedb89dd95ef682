package videorecap

import "github.com/recap/recap/models/onnx"

const bertInfix = "_mapper.mapper.bert."

// compress passes the learned queries of a modality, such as "clip.video", through BERT layers, some of which also
// attend to source.
func (m Mapper) compress(g *onnx.Graph, modality string, source onnx.Value) onnx.Value {
	b := onnx.Block{
		Heads: m.Heads, Epsilon: 1e-12, PostNorm: true, Activation: "gelu",
		MLP: onnx.MLP{Up: "intermediate_query.dense", Down: "output_query.dense", Norm: "output_query.LayerNorm"},
	}
	attend := func(x, to onnx.Value, at string) onnx.Value {
		return g.Residual(x, at+"output.LayerNorm", b, func(x onnx.Value) onnx.Value {
			return g.Linear(g.Attend(g.Linear(x, at+"self.query"), g.Linear(to, at+"self.key"), g.Linear(to, at+"self.value"), b), at+"output.dense")
		})
	}
	bert := modality + bertInfix
	x := g.Norm(g.Reshape(g.Weight(modality+"_queries"), 1, -1, m.Width), bert+"embeddings.LayerNorm", b)
	for layer := range m.Layers {
		at := layerName(bert+"encoder.layer.", layer)
		if x = attend(x, x, at+"attention."); layer%m.CrossEvery == 0 {
			x = attend(x, source, at+"crossattention.")
		}
		x = g.FeedForward(x, at, b)
	}
	return x
}
