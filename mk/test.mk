# `make test` installs what is missing, then runs the unit, API and browser tests. `make sanitize` repeats them
# under the sanitizers.
CACHE ?= $(CACHE_HOME)/kindred
TEST_BIN := $(CACHE)/test-venv/bin
PYTEST = env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(TEST_BIN)/python -m pytest -q -p xdist -p no:cacheprovider

TEST_INCLUDES := -Isrc -Itests/unit
# cmocka 2 deprecates assert_in_range, and cmocka 1 lacks what replaces it.
TEST_FLAGS := $(TEST_INCLUDES) -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi \
	-Wno-deprecated-declarations

UNIT_SOURCES := $(sort $(wildcard tests/unit/test_*.c))
# ThreadSanitizer has nothing to find in tests that start no thread. A large upload starts some to read ahead.
ifeq ($(VARIANT),tsan)
UNIT_SOURCES := $(shell grep -lE 'pool_create|pthread_create|jobs_open|support/uploads\.h' $(UNIT_SOURCES))
endif
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))

.PHONY: unit
unit: $(UNIT_SOURCES:tests/unit/test_%.c=unit-%)

unit-%: $(BUILD)/tests/unit/test_%
	@$(RUNNER_$(VARIANT)) $< >$<.log 2>&1 || { cat $<.log; exit 1; }
	@echo "$$(grep PASSED $<.log) $<"

$(BUILD)/tests/%.o: tests/%.c | $(REGISTRIES)
	@mkdir -p $(@D) && echo "  CC $<"
	@$(COMPILE) -O1 $(TEST_FLAGS) -c -o $@ $<

$(BUILD)/tests/libsupport.a: $(UNIT_SUPPORT)
	@mkdir -p $(@D) && rm -f $@ && $(AR) rcsT $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/tests/libsupport.a $(BUILD)/libkindred.a
	@$(LINK) -o $@ $^ $(LIBRARIES) -lcmocka

# The sanitizers repeat all but the heavy API tests; ThreadSanitizer, the concurrent ones.
MARKS_asan := not heavy
MARKS_tsan := concurrent and not heavy
# ThreadSanitizer cannot map its shadow memory under some kernels' address randomisation.
RUNNER_tsan := setarch -R

# Checking each lane of the numeric kernels would take most of the sanitizers' time. Unrolled, their sums need no
# checks. ThreadSanitizer leaves them out, as it does OpenBLAS; the tests that compare thread counts cover them.
KERNELS := src/linalg/row_product.o src/linalg/center_distances.o src/encoder/attention.o src/encoder/quantized.o
$(addprefix build/asan/,$(KERNELS)): FLAGS_asan += -O3 -fno-openmp-simd -Wno-unknown-pragmas
$(addprefix build/tsan/,$(KERNELS)): FLAGS_tsan := -O3 -g1

.PHONY: test sanitize test-setup test-tools programs api
test: test-setup
	@$(MAKE) programs
	@$(MAKE) encoders
	@$(MAKE) unit
	@$(MAKE) api

sanitize:
	@$(MAKE) VARIANT=asan test
	@$(MAKE) VARIANT=tsan test

test-setup:
	@sh scripts/install-packages.sh build test
	@sh scripts/make-venv.sh $(CACHE)/test-venv tests/requirements.txt
	@sh scripts/fetch-nginx.sh $(CACHE)/nginx

programs: all $(UNIT_TESTS)

# The Python tests use these, built plainly, whatever the daemon's variant.
test-tools:
	@$(MAKE) VARIANT=release all build/failing_malloc.so build/list_routes build/print_pieces build/generate-mentions

# Three at once on two cores, since many tests wait on a clock or a browser.
api: all
	@$(MAKE) test-tools
	TEST_BINARY=$(BUILD)/kindred $(RUNNER_$(VARIANT)) $(PYTEST) -n 3 --dist worksteal -m '$(MARKS_$(VARIANT))'

build/failing_malloc.so: tests/tools/failing_malloc.c
	@mkdir -p $(@D)
	@$(CC) -std=c11 -D_GNU_SOURCE -O2 -Wall -shared -fPIC -o $@ $<

build/list_routes build/print_pieces: build/%: build/tests/tools/%.o build/libkindred.a
	@$(LINK) -o $@ $^ $(LIBRARIES)
