# `make lint` checks everything; `make lint-c FILES="a.c b.h"` checks some C files.
FILES ?= $(sort $(shell find src include tests -name '*.[ch]'))

.PHONY: format lint-c lint-layers lint-python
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
