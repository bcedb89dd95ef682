RUNTIME := bin/libonnxruntime.$(if $(filter Darwin,$(shell uname -s)),dylib,so)
GOLANGCI_VERSION := v2.12.2
GOLANGCI := .tools/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
SERVERS := .tools/servers
PYTHON_TOOLS := .tools/python/bin

# Make would otherwise expand a dollar sign in a question or a file's name.
unexport VIDEO Q

.PHONY: build test demo lint clean

build: $(RUNTIME)
	go build -o bin/recap ./cmd/recap

# No result is cached: Go cannot see that the tests of cmd/recap build the whole program.
test: export RECAP_ONNXRUNTIME := $(abspath $(RUNTIME))
test: export PATH := $(PATH):$(abspath $(SERVERS)/bin):$(abspath $(PYTHON_TOOLS))
test: build test-train $(PYTHON_TOOLS)/ruff $(if $(shell command -v micromamba),$(SERVERS)/installed)
	scripts/install-packages ffmpeg tesseract languages espeak font chromium
	go test -count 1 -p 2 -timeout 20m ./...

demo: export DEMO_VIDEO := $(value VIDEO)
demo: export DEMO_QUESTION := $(value Q)
demo: build
	@scripts/demo "$$DEMO_VIDEO" "$$DEMO_QUESTION"

lint: $(GOLANGCI) $(PYTHON_TOOLS)/ruff
	$(GOLANGCI) run ./...
	$(PYTHON_TOOLS)/ruff check .
	$(PYTHON_TOOLS)/ruff format --check .
	git ls-files -z '*.py' ':!models/train/tests' | xargs -0 -r $(PYTHON_TOOLS)/mypy

clean:
	rm -rf bin .tools

$(RUNTIME): scripts/onnxruntime.txt
	scripts/fetch-onnxruntime $@

# For the tests: a camera, an S3 server, an LLM's endpoint and Compose.
$(SERVERS)/installed:
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix "$(abspath $(@D))" --channel conda-forge \
		mediamtx=1.17.1 seaweedfs=4.18 'llama.cpp=9222=cpu*' docker-compose=5.5.1
	touch $@

$(GOLANGCI):
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(PYTHON_TOOLS)/ruff: scripts/lint-tools.txt
	scripts/install-packages venv
	python3 -m venv --clear .tools/python
	$(PYTHON_TOOLS)/pip install --quiet --disable-pip-version-check --requirement $<

-include bench/bench.mk bench/cluster/cluster.mk deploy/deploy.mk models/train/train.mk
