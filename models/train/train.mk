# make test-train                tests the training package
# make train-demo [DEMO=folder]  generates videos, trains a small model on them, and scores recap's captions of others
# make train-study [DEMO=folder] runs the paper's comparisons at that scale
#
# TRAIN_PYTHON names an interpreter that already has the package and pytest, in place of a new environment.

DEMO ?= .tools/train-demo

TRAIN_ENV := .tools/train
TRAIN_PYTHON ?= $(TRAIN_ENV)/bin/python
TRAIN_INSTALLED := $(if $(filter $(TRAIN_ENV)/%,$(TRAIN_PYTHON)),$(TRAIN_ENV)/installed)

# Go's parity test runs it.
export RECAP_TEST_PYTHON := $(abspath $(TRAIN_PYTHON))

.PHONY: test-train train-demo train-study train-tools

train-tools: $(TRAIN_INSTALLED)
	scripts/install-packages ffmpeg

test-train: train-tools
	"$(TRAIN_PYTHON)" -m pytest --quiet models/train

# A network this small gains nothing from threads, and their number changes its rounding.
train-demo train-study: export OMP_NUM_THREADS := 1

train-demo: build train-tools
	"$(TRAIN_PYTHON)" -m recap_train.toy.demo --recap bin/recap "$(DEMO)"

train-study: build train-tools
	"$(TRAIN_PYTHON)" -m recap_train.toy.study --recap bin/recap "$(DEMO)"

# PyPI's torch for Linux brings gigabytes of CUDA libraries, so conda-forge's build for the CPU comes first.
$(TRAIN_ENV)/installed: models/train/pyproject.toml
	rm -rf $(@D)
ifneq ($(shell command -v micromamba),)
	micromamba create --yes --quiet --prefix "$(abspath $(@D))" --channel conda-forge pytorch-cpu=2.14 numpy pip
else
	scripts/install-packages venv
	python3 -m venv $(@D)
endif
	$(TRAIN_PYTHON) -m pip install --quiet --disable-pip-version-check --editable "models/train[teacher]" pytest
	touch $@
