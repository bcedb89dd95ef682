# make bench [BENCH="--parts library,index --size 0.1"]; bench/README.md has the flags.
#
# make bench-peers [VIDEO=path] [TASKS="caption speech ingest"] [FRAMES=24] [SPOKEN=auto]
#
# BENCH_PYTHON names an interpreter that already has bench/requirements.txt, in place of a new environment.
# LLAMA_PROJECTOR and LLAMA_DECODER (bf16, f16, q8_0), LLAMA_THREADS, LLAMA_SLOTS and WHISPER_BATCH tune the peers.
# The weights are bf16 on a processor with AVX-512 BF16; on any other the projector is f16 and the decoder q8_0.

TASKS ?= caption speech ingest
FRAMES ?= 24
SPOKEN ?= auto

BENCH_VENV := .tools/peers
BENCH_PYTHON ?= $(BENCH_VENV)/bin/python
BENCH_INSTALLED := $(if $(filter $(BENCH_VENV)/%,$(BENCH_PYTHON)),$(BENCH_VENV)/installed)
BENCH_SAMPLE := bench/out/sample.mp4
LLAMA_VERSION := 0.3.38
LLAMA := $(CURDIR)/.tools/llama.cpp
LLAMA_INSTALLED := .tools/llama.cpp/installed-$(LLAMA_VERSION)

.PHONY: bench bench-peers

# Inputs are made by a run of their own, whose memory would otherwise count in the peaks.
bench: build
	scripts/install-packages ffmpeg tesseract espeak chromium
	go build -o bin/bench-suite ./bench/suite
	bin/bench-suite --onnxruntime $(abspath $(RUNTIME)) $(BENCH) --prepare
	bin/bench-suite --onnxruntime $(abspath $(RUNTIME)) $(BENCH)

bench-peers: export BENCH_VIDEO := $(or $(value VIDEO),$(BENCH_SAMPLE))
bench-peers: export PYTHONPATH := $(LLAMA)/python
bench-peers: export LLAMA_CPP_LIB_PATH := $(LLAMA)/build/bin
bench-peers: export MTMD_CPP_LIB := $(LLAMA)/build/vendor/llama.cpp/tools/mtmd
bench-peers: build $(BENCH_SAMPLE) $(BENCH_INSTALLED) $(LLAMA_INSTALLED)
	scripts/install-packages ffmpeg tesseract
	go build -o bin/bench-recap ./bench/contender
	"$(BENCH_PYTHON)" bench/peers.py --video="$$BENCH_VIDEO" --warm-up=$(BENCH_SAMPLE) \
		--frames=$(FRAMES) --language=$(SPOKEN) --tasks $(TASKS)

$(BENCH_SAMPLE):
	scripts/install-packages ffmpeg espeak
	mkdir -p $(@D)
	go run ./scripts/sample $@.part
	mv $@.part $@

$(BENCH_VENV)/installed: bench/requirements.txt
	scripts/install-packages venv
	python3 -m venv --clear $(@D)
	$(BENCH_PYTHON) -m pip install --quiet --requirement $<
	touch $@

# The source is kept for its converter to GGUF. Only the libraries that captions need are built, and they are
# loaded from the build folder, because installing them would build the rest.
$(LLAMA_INSTALLED): | $(BENCH_INSTALLED)
	rm -rf "$(LLAMA)"
	mkdir -p "$(LLAMA)/source"
	"$(BENCH_PYTHON)" -m pip download --quiet --no-deps --no-binary llama-cpp-python --dest "$(LLAMA)" \
		llama-cpp-python==$(LLAMA_VERSION)
	tar -xf "$(LLAMA)/llama_cpp_python-$(LLAMA_VERSION).tar.gz" -C "$(LLAMA)/source" --strip-components 1
	CMAKE_ARGS="-DGGML_NATIVE=ON -DLLAMA_OPENSSL=OFF" SKBUILD_BUILD_DIR="$(LLAMA)/build" \
		SKBUILD_CMAKE_TARGETS=mtmd SKBUILD_INSTALL_COMPONENTS=none \
		"$(BENCH_PYTHON)" -m pip install --no-deps --target "$(LLAMA)/python" "$(LLAMA)/source"
	touch $@
