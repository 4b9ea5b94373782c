PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo setup test lint lock

demo: setup
	$(BIN)/python manage.py demo

setup: .venv/.installed
	$(BIN)/python manage.py migrate --verbosity 0
	$(BIN)/python manage.py fetch_reader_model

test: setup lint
	$(BIN)/pytest --numprocesses auto

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

# Needs uv. Regenerates the pins after a change to pyproject.toml.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make lock" pyproject.toml
lock:
	$(COMPILE) --output-file requirements.txt
	$(COMPILE) --extra dev --constraint requirements.txt --output-file requirements-dev.txt

.venv/.installed: requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@
