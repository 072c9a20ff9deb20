PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint format docs lock

setup:
	@$(PYTHON) scripts/setup.py

# The example has faults on purpose, so the check must exit with 1. The copy is repaired, never the example.
demo: setup
	@rm -rf .uiproof/demo && mkdir -p .uiproof/demo && cp -R examples/site .uiproof/demo/site && touch .uiproof/demo/uiproof.toml
	@cd .uiproof/demo && echo '$$ uiproof check site' && { ../../$(BIN)/uiproof check site --offline; test $$? -eq 1; }
	@cd .uiproof/demo && printf '\n$$ uiproof fix site\n' && ../../$(BIN)/uiproof fix site --offline
	@printf '\nBefore and after: %s\n' .uiproof/demo/.uiproof/runs/*/index.html

# The tests start hundreds of commands, and a machine may forbid Python to cache their bytecode by itself.
test: setup
	@$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n 2

lint: setup node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	printf '%s\n' darwin win32 | xargs -P 2 -I % $(BIN)/mypy --platform % --cache-dir .mypy_cache/%
	$(BIN)/lint-imports --no-cache
	npx eslint .
	npx prettier --check --log-level warn "src/**/*.{js,mjs}" "!**/vendor/**"
	cmp node_modules/axe-core/axe.min.js src/uiproof/browser/vendor/axe.min.js

format: setup node_modules
	$(BIN)/ruff check --fix-only -q .
	$(BIN)/ruff format -q .
	npx prettier --write --log-level warn "src/**/*.{js,mjs}" "!**/vendor/**"

docs: setup
	$(BIN)/python scripts/generate_docs.py

lock:
	uv export -q --all-extras --no-emit-project --no-header -o requirements.txt

node_modules: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	@touch node_modules
