# `make test` installs what is missing, then runs every test, plain and under the sanitizers.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kindred
TEST_BIN := $(CACHE)/test-venv/bin
PYTEST = $(TEST_BIN)/python -m pytest -q -p no:cacheprovider

UNIT_SOURCES := $(sort $(wildcard tests/unit/test_*.c))
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))

.PHONY: unit
unit: $(UNIT_SOURCES:tests/unit/test_%.c=unit-%)

unit-%: $(BUILD)/tests/unit/test_%
	@$< >$<.log 2>&1 || { cat $<.log; exit 1; }
	@echo "$$(grep PASSED $<.log) $<"

$(BUILD)/tests/%.o: tests/%.c | $(REGISTRIES)
	@mkdir -p $(@D) && echo "  CC $<"
	@$(COMPILE) -O1 -Isrc -Itests/unit -Wall -c -o $@ $<

$(BUILD)/tests/libsupport.a: $(UNIT_SUPPORT)
	@mkdir -p $(@D) && rm -f $@ && $(AR) rcsT $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/tests/libsupport.a $(BUILD)/libkindred.a
	@$(LINK) -o $@ $^ $(LIBRARIES) -lcmocka
