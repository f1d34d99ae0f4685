# `make lint` checks everything; `make lint-c FILES="a.c b.h"` checks some C files.
FILES ?= $(sort $(shell find src include tests demo tools -name '*.[ch]'))

.PHONY: lint format lint-c lint-layers lint-python lint-shell
lint: test-setup
	@sh scripts/install-packages.sh lint
	@$(MAKE) --keep-going lint-c lint-js lint-layers lint-python lint-shell

format:
	@clang-format -i $(FILES)

# `make format lint-c` formats first, although jobs run side by side.
FORMAT_FIRST := $(filter format,$(MAKECMDGOALS))

lint-c: $(FORMAT_FIRST) $(patsubst %,tidy/%,$(filter %.c,$(FILES)))
	@clang-format --dry-run -Werror $(FILES)

tidy/%: | $(REGISTRIES) $(FORMAT_FIRST)
	@$(CC) $(LANGUAGE) $(if $(filter tests/%,$*),$(TEST_FLAGS),$(WARNINGS)) -Werror -fsyntax-only $*
	@report=$$(clang-tidy --quiet $* -- $(LANGUAGE) $(TEST_INCLUDES) 2>&1) || { echo "$$report"; exit 1; }

lint-layers: $(OBJECTS)
	@sh scripts/check-layers.sh
	@sh scripts/check-circles.sh $(OBJECTS)

lint-python:
	@$(TEST_BIN)/ruff check --no-cache --quiet . && $(TEST_BIN)/ruff format --no-cache --quiet --check .

lint-shell:
	@shellcheck .ci/run $(wildcard packaging/debian/p*) $(shell find . -name '*.sh' -not -path './build/*')
