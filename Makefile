PYTHON ?= python3
BIN := .venv/bin
WORKERS := auto
PYTEST := $(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal

# Many images set it, and every process that a test starts would then compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo setup test test-rest test-all lint lock slack-emulator promises

demo: setup
	$(BIN)/python manage.py demo

setup: .venv/.installed
	$(BIN)/python manage.py migrate --verbosity 0
	$(BIN)/python manage.py fetch_reader_model

test: setup lint
	$(PYTEST) --suite quick

# What `make test` leaves out, and every test that uses a database. CI runs it on PostgreSQL.
test-rest: .venv/.installed
	$(PYTEST) --suite rest

test-all: setup lint
	$(PYTEST)

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

# Records additions to the API and the commands. It refuses while anything promised is removed or narrowed.
promises:
	$(BIN)/pytest --quiet openclose_site/tests/api/test_promised_schema.py -k nothing_promised
	$(BIN)/python manage.py openapi > docs/openapi.json
	DJANGO_SETTINGS_MODULE=openclose_site.settings $(BIN)/python -m openclose_site.tests.promises.flags

# Needs Node. An independent Slack for one test. Pinned, because 1.0 is an unrelated package.
slack-emulator:
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix var/slack-emulator emulate@0.12.2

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
