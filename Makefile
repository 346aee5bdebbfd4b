PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# The last release of datasets that runs loading scripts, for the tests of dataset_scripts/.
OLD_DATASETS := .venv/datasets-3.6

.PHONY: demo test lint bundled

demo: $(INSTALLED)
	$(BIN)/python examples/label_pairs.py
	$(BIN)/python run_distill.py demo --output_dir runs/demo --overwrite
	$(BIN)/python examples/label_pairs.py runs/demo

test: $(INSTALLED) $(OLD_DATASETS)
	$(BIN)/python -m pytest --numprocesses 2

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# make bundled TEXT=folder [GUM=checkout]
bundled: $(INSTALLED)
	$(BIN)/python run_distill.py bundled --text_dir "$(or $(TEXT),$(error Name a folder of text: make bundled TEXT=folder))" $(if $(GUM),--data_dir "$(GUM)") --output_dir runs/bundled --overwrite
	$(BIN)/python scripts/bundle_model.py runs/bundled

$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[dev]"
	touch $@

$(OLD_DATASETS): | $(INSTALLED)
	$(BIN)/python -m pip install --no-deps --target $@ datasets==3.6.0
