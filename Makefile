# make demo [TRAIN=FILE DEV=FILE TEST=FILE]   train, stack, vote, report and parse prose
# make test [ARGS=...]                        run the tests
# make lint                                   check style and types
# make fuzz [MINUTES=10]                      fuzz the readers under AddressSanitizer
# make neural                                 add PyTorch, without which the neural tests are skipped
# make benchmark [ARGS=...]                   measure accuracy, speed and memory
#
# Each sets up the virtual environment .venv first. VENV=FOLDER uses an environment of yours, as it is.

PYTHON = python3
VENV = .venv
TORCH = torch==2.16.0
MINUTES = 10
BIN = $(VENV)/bin
DEMO = build/demo/$(firstword $(shell echo "$(abspath $(TRAIN) $(DEV) $(TEST))" | cksum))

ifndef TRAIN
TRAIN = data/sample-train.conllu
DEV ?= data/sample-dev.conllu
TEST ?= data/sample-test.conllu
endif
TEST ?= $(DEV)

.PHONY: demo fuzz test lint neural benchmark clean
.NOTPARALLEL:

demo:
	$(if $(TEST),,$(error give a file to parse and score too: make demo TRAIN=FILE TEST=FILE))
	$(MAKE) -f examples/Makefile ARCWISE=$(BIN)/arcwise OUT=$(DEMO) TRAIN="$(TRAIN)" DEV="$(DEV)" TEST="$(TEST)" \
		all prose
	@echo "Now open $(DEMO)/report.html"

test:
	$(BIN)/python -m pytest $(ARGS)

lint:
	.ci/lint $(VENV)

fuzz:
	.ci/fuzz $(VENV) $(MINUTES) $(ARGS)

benchmark:
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf .venv build dist *.egg-info csrc/arcwise/_core/*.so csrc/arcwise/_core/*/*.so

ifneq ($(origin VENV),command line)
# The install is editable, so only the kernels and the build's own files make it stale.
BUILT = $(VENV)/built-$(if $(filter 1,$(ARCWISE_CHECKED)),checked,fast)
KERNELS = $(wildcard $(addprefix csrc/arcwise/_core/*/*.,pyx pxd h))
LIST_EXTRA = import sys, tomllib; \
	print(*tomllib.load(sys.stdin.buffer)["project"]["optional-dependencies"][sys.argv[1]], sep="\n")

demo: $(BUILT)
fuzz: $(BUILT) $(VENV)/extra-test.txt $(VENV)/extra-build.txt
test lint benchmark: %: $(BUILT) $(VENV)/extra-%.txt
# The type checks need PyTorch. Once it is there, the neural tests and benchmarks run too.
lint neural: $(VENV)/extra-neural.txt
$(VENV)/extra-neural.txt: PINS = $(TORCH)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "arcwise needs Python 3.14: set PYTHON=")'
	$(PYTHON) -m venv $(VENV)

$(BUILT): pyproject.toml setup.py $(KERNELS) | $(BIN)/pip
	@echo "Installing arcwise in $(VENV); compiling its kernels takes a few minutes."
	@rm -f $(VENV)/built-*
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

# `pip install .[test]` would compile the kernels again, so an extra's packages are installed by name.
$(VENV)/extra-%.txt: pyproject.toml | $(BIN)/pip
	$(BIN)/python -c '$(LIST_EXTRA)' $* < pyproject.toml > $@.new
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement $@.new $(PINS)
	@mv $@.new $@
endif
