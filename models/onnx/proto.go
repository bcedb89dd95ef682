package onnx

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Type is a tensor's element type, numbered as in onnx.proto.
type Type int64

// The element types in use.
const (
	Float  Type = 1
	Uint8  Type = 2
	int8s  Type = 3
	Int32  Type = 6
	int64s Type = 7
	halves Type = 10
)

const (
	irVersion    = 10
	opset        = 21
	fusedDomain  = "com.microsoft"
	weightsFile  = "weights.bin"
	externalData = 1
)

// message is an encoded message of onnx.proto. The handful of fields that a graph needs are numbered where they are written.
type message []byte

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.bytes(field, []byte(value))
}

func (m message) number(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func modelProto(graph message) message {
	return message{}.number(1, irVersion).bytes(7, graph.text(2, "recap")).
		bytes(8, message{}.number(2, opset)).
		bytes(8, message{}.text(1, fusedDomain).number(2, 1))
}

// nodeProto encodes an operator. One whose name starts with "ms." is from the runtime's own domain.
func nodeProto(op string, attributes Attributes, inputs, outputs []Value) message {
	var node message
	for _, input := range inputs {
		node = node.text(1, string(input))
	}
	for _, output := range outputs {
		node = node.text(2, string(output))
	}
	op, fused := strings.CutPrefix(op, "ms.")
	node = node.text(4, op)
	if fused {
		node = node.text(7, fusedDomain)
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		node = node.bytes(5, attributeProto(name, attributes[name]))
	}
	return node
}

func attributeProto(name string, value any) message {
	const kind, isFloat, isInt, isString, isInts = 20, 1, 2, 3, 7
	attribute := message{}.text(1, name)
	switch value := value.(type) {
	case float64:
		tagged := protowire.AppendTag(attribute.number(kind, isFloat), 2, protowire.Fixed32Type)
		return protowire.AppendFixed32(tagged, math.Float32bits(float32(value)))
	case int:
		return attribute.number(kind, isInt).number(3, int64(value))
	case Type:
		return attributeProto(name, int(value))
	case string:
		return attribute.number(kind, isString).text(4, value)
	case []int:
		for _, n := range value {
			attribute = attribute.number(8, int64(n))
		}
		return attribute.number(kind, isInts)
	}
	panic(fmt.Sprintf("onnx: attribute %s has type %T", name, value))
}

func tensorProto(name Value, element Type, shape []int) message {
	var tensor message
	for _, n := range shape {
		tensor = tensor.number(1, int64(n))
	}
	return tensor.number(2, int64(element)).text(8, string(name))
}

// inline puts a tensor's data in the graph.
func (m message) inline(data []byte) message { return m.bytes(9, data) }

// external says where in the weights file a tensor's data lies.
func (m message) external(offset, length int) message {
	for _, entry := range [][2]string{{"location", weightsFile}, {"offset", strconv.Itoa(offset)}, {"length", strconv.Itoa(length)}} {
		m = m.bytes(13, message{}.text(1, entry[0]).text(2, entry[1]))
	}
	return m.number(14, externalData)
}

// valueProto declares an input or output of any shape.
func valueProto(name Value, element Type) message {
	return message{}.text(1, string(name)).bytes(2, message{}.bytes(1, message{}.number(1, int64(element))))
}
