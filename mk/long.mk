# `make long` runs the long forms of tests that `make test` runs briefly; `make long-NAME` runs one.
LONG_FORMS := allocations crashes contract install limits soak
TEST_TOOLS := build/failing_malloc.so build/list_routes

.PHONY: long $(LONG_FORMS:%=long-%)
long:
	@for form in $(LONG_FORMS); do $(MAKE) long-$$form || exit; done
	@$(MAKE) long-allocations VARIANT=asan
	@$(MAKE) long-soak VARIANT=tsan

$(LONG_FORMS:%=long-%): long-%: test-setup
	@$(MAKE) VARIANT=release $(TEST_TOOLS) build/generate-mentions && $(MAKE) all
	TEST_LONG=1 TEST_BINARY=$(BUILD)/kindred $(RUNNER_$(VARIANT)) $(PYTEST) -s tests/api/test_$*.py

ifeq ($(VARIANT),release)
api: $(TEST_TOOLS)
endif

build/failing_malloc.so: tests/tools/failing_malloc.c
	@mkdir -p $(@D)
	@$(CC) -std=c11 -D_GNU_SOURCE -O2 -Wall -shared -fPIC -o $@ $<

build/list_routes: build/tests/tools/list_routes.o build/libkindred.a
	@$(LINK) -o $@ $^ $(LIBRARIES)
