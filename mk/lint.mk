# `make lint` checks everything; `make lint-c FILES="a.c b.h"` checks some C files.
FILES ?= $(sort $(shell find src include tests demo -name '*.[ch]'))

.PHONY: lint format lint-c lint-layers lint-python lint-shell
lint: test-setup
	@sh scripts/install-packages.sh lint
	@$(MAKE) --keep-going lint-c lint-js lint-layers lint-python lint-shell

format:
	@clang-format -i $(FILES)

lint-c: $(patsubst %,tidy/%,$(filter %.c,$(FILES)))
	@clang-format --dry-run -Werror $(FILES)

tidy/%: | $(REGISTRIES)
	@$(if $(filter src/%,$*),$(CC) $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only $*)
	@report=$$(clang-tidy --quiet $* -- $(LANGUAGE) -Isrc -Itests/unit 2>&1) || { echo "$$report"; exit 1; }

lint-layers:
	@sh scripts/check-layers.sh

lint-python:
	@$(TEST_BIN)/ruff check --no-cache --quiet . && $(TEST_BIN)/ruff format --no-cache --quiet --check .

lint-shell:
	@shellcheck .ci/run $(shell find . -name '*.sh' -not -path './build/*')
