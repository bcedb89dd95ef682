package main

import "github.com/recap/recap/models/onnx"

// deviceFlags choose what the built-in models run on.
type deviceFlags struct {
	Device    string  `group:"Built-in models" enum:"auto,cpu,cuda" default:"auto" placeholder:"auto|cpu|cuda" help:"What they run on. The default, auto, is a GPU if one works."`
	Precision *string `group:"Built-in models" enum:"int8,fp16,fp32" placeholder:"int8|fp16|fp32" help:"Their arithmetic. The default is int8 on the CPU and fp16 on a GPU."`
}

func (f deviceFlags) precision() onnx.Precision {
	if f.Precision == nil {
		return ""
	}
	return onnx.Precision(*f.Precision)
}
