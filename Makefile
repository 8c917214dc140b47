PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
WORKERS ?= 2
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n $(WORKERS) --dist loadfile
BINDER := $(CURDIR)/_build/binder
TORCH := torch==2.13.0
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: book test test-binder lint bench reproduce notebooks lab test-model lock clean

## Run every chapter and build the site in _build/html.
book: $(READY)
	$(BIN)/python -m book._ext build

## Run the tests and the docstrings' examples, then check each chapter's outputs against the
## committed ones. A file stays with one worker, since its tests share browsers, servers and kernels.
test: $(READY)
	$(PYTEST) --doctest-modules tests lib
	$(PYTEST) --nbval --nbval-current-env notebooks

## Build Binder's environment with micromamba, and check each chapter's memory and outputs in it.
test-binder:
	micromamba create -q -y -p $(BINDER) -f environment.yml
	micromamba run -p $(BINDER) pip install -q -c requirements.lock nbval
	micromamba run -p $(BINDER) python -m benchmarks._binder
	micromamba run -p $(BINDER) pytest -q --nbval --nbval-current-env notebooks

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

## Measure the speed and memory targets. ONLY="training chapters" picks some.
bench: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

## Fetch the archives, recompute every stored summary and fit, and fail on a difference.
reproduce: $(READY)
	$(BIN)/subrational reproduce

## Store fresh outputs in the notebooks, and the README's picture. ONLY="gamble" stores just that.
notebooks: $(READY)
	$(BIN)/python -m book._ext refresh $(ONLY)

## Serve the whole checkout, as Binder does, so that a chapter's links to book/ open.
lab: $(READY)
	$(BIN)/jupyter lab --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks

## Download the small model that the recorder's tests use.
test-model: $(READY)
	$(BIN)/hf download HuggingFaceTB/SmolLM2-135M-Instruct \
		--include '*.json' --include '*.txt' --include model.safetensors

## Pin what is installed in .venv.
lock:
	$(BIN)/pip freeze --exclude-editable --exclude torch > requirements.lock

clean:
	rm -rf _build dist

# On Linux plain torch is a CUDA build of several GB. Take the CPU build from pip's own sources if
# they have it, and from PyTorch's otherwise.
$(READY): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11, 5) <= sys.version_info < (3, 15) and "Python 3.11.5 to 3.14 is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
ifeq ($(shell uname -s),Linux)
	$(BIN)/pip install -q --no-deps '$(TORCH)+cpu' 2>/dev/null \
		|| $(BIN)/pip install -q --no-deps '$(TORCH)+cpu' --index-url $(TORCH_CPU_INDEX)
endif
	$(BIN)/pip install -q '$(TORCH)' -r requirements.lock
	$(BIN)/pip install -q --no-deps -e .
	touch $@
