# `make fuzz` runs each tests/fuzz/fuzz_NAME.c under libFuzzer for FUZZ_SECONDS; `make fuzz-NAME` runs one.
# What a run learns stays in build/fuzz/NAME.corpus, and an input that fails is left beside it.
FUZZ_SECONDS ?= 5
FUZZ_CC ?= clang
FUZZ := build/fuzz
FUZZ_FLAGS := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ)/%.o,$(wildcard src/document/*.c src/ingest/*.c src/ingest/*/*.c) \
	src/http/multipart.c tests/fuzz/upload.c src/text/prose.c $(wildcard src/encoder/pieces/*.c) \
	$(patsubst %,src/base/%.c,buffer clock interner memory option print run sort spool status str))

.PHONY: fuzz
fuzz:
	@sh scripts/install-packages.sh build lint
	@$(MAKE) $(FUZZ_NAMES:%=fuzz-%)

fuzz-%: $(FUZZ)/fuzz_%
	@mkdir -p $(FUZZ)/$*.corpus
	@$< -max_total_time=$(FUZZ_SECONDS) -max_len=3000 -timeout=20 -dict=tests/fuzz/words.dict \
		-artifact_prefix=$(FUZZ)/$*- $(FUZZ)/$*.corpus tests/fixtures/exports >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "$$(tail -n 1 $<.log) $<"

FUZZ_OBJECTS += $(patsubst %,$(FUZZ)/src/encoder/%.o,attention config forward model_file network quantized safetensors)

# Whatever else those objects call comes from the ordinary build.
$(FUZZ_NAMES:%=$(FUZZ)/fuzz_%): $(FUZZ)/%: $(FUZZ)/tests/fuzz/%.o $(FUZZ_OBJECTS) $(BUILD)/libkindred.a
	@$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer -Wl,--as-needed -o $@ $^ $(LIBRARIES)

$(FUZZ)/%.o: %.c | versions
	@mkdir -p $(@D) && echo "  CC $<"
	@$(FUZZ_CC) $(LANGUAGE) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -Wno-pass-failed -Isrc -MMD -MP -c -o $@ $<

-include $(shell find $(FUZZ) -name '*.d' 2>/dev/null)
