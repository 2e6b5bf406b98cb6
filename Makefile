PYTHON ?= python3
VENV ?= .venv
TOOLS := $(VENV)/.installed
# Without cached bytecode, each of the hundreds of bots that tests start would compile its source.
PYTEST := PYTHONDONTWRITEBYTECODE= $(VENV)/bin/python -m pytest --parallel --quiet

.PHONY: run test lint docs bench bench-peers bench-live servers llama deb trial audit hooks

# The shell reads URL from the environment, so that `#` and `&` in it stay text.
run:
	@if [ -n "$$URL" ]; then exec $(PYTHON) -m mediabot run "$$URL"; \
	elif [ -e mediabot.conf ]; then exec $(PYTHON) -m mediabot run; \
	else exec $(PYTHON) -m mediabot try; fi

test: $(TOOLS) servers
	$(PYTEST) $(ARGS)

lint: $(TOOLS)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy --strict mediabot $(dir $(wildcard plugins/*/__init__.py))

docs: $(TOOLS)
	$(VENV)/bin/python -m tests.support.reference

# One after the other even under -j, since each would disturb the other's timing.
bench:
	$(MAKE) --keep-going --jobs=1 bench-peers bench-live

bench-peers: $(TOOLS)
	$(VENV)/bin/python -m tests.bench.peers $(ARGS)

bench-live: $(TOOLS)
	$(VENV)/bin/python -m tests.bench.live $(LIVE_ARGS)

deb:
	@.debian/build

trial: $(TOOLS) servers
	$(VENV)/bin/python -m tests.trial $(ARGS)

audit: $(TOOLS) servers
	$(VENV)/bin/python tests/support/credentials.py
	$(PYTEST) -m invariant $(ARGS)

hooks:
	@$(PYTHON) tests/support/credentials.py --install

servers: $(TOOLS)
	$(VENV)/bin/python -m tests.support.ircd
	$(VENV)/bin/python -m tests.support.mediawiki

# About 1 GB, so `make test` does not fetch it. It needs micromamba.
llama: $(TOOLS)
	$(VENV)/bin/python -m tests.support.llama
	$(VENV)/bin/python -m tests.support.ollama

$(TOOLS): tests/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
