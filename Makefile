# `make` builds build/kindred and installs nothing. The other targets are in mk/.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc) --no-print-directory
endif

VERSION := 0.4.0

# VARIANT=asan or tsan builds under that sanitizer, in a folder of its own.
VARIANT ?= release
BUILD := build$(if $(filter-out release,$(VARIANT)),/$(VARIANT))
# GCC's unroll-and-jam can keep a loop over lanes from being vectorised. Ubuntu's GCC defines _FORTIFY_SOURCE itself.
FLAGS_release := -O3 $(if $(findstring clang,$(CC)),,-fno-loop-unroll-and-jam) -g1 -fstack-protector-strong \
	-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
FLAGS_asan := -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
FLAGS_tsan := -O1 -g1 -fsanitize=thread

# Names for pkg-config. After a colon is the oldest version that is accepted.
REQUIRED := libmicrohttpd:0.9.75 libcjson:1.7.15 sqlite3:3.38 openblas:0.3.21 lapacke icu-uc:72 icu-i18n yajl:2.1 \
	zlib inih:55 libxxhash:0.8 yaml-0.1 libxml-2.0:2.9.14 libcurl:7.87 nettle libzip:1.7 expat:2.5 \
	libzstd liblzma libisal:2.30
PACKAGES := $(foreach library,$(REQUIRED),$(firstword $(subst :, ,$(library))))
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -Wwrite-strings -Wno-missing-field-initializers -Wno-psabi
INCLUDES := -Iinclude -I$(BUILD)/generated \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(PACKAGES) 2>/dev/null))
LANGUAGE := -std=c11 -D_GNU_SOURCE -DKINDRED_VERSION='"$(VERSION)"' -pthread -fopenmp-simd -fno-math-errno \
	-fno-trapping-math -ffp-contract=fast $(INCLUDES)
COMPILE = $(CC) $(LANGUAGE) $(FLAGS_$(VARIANT)) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -pthread $(FLAGS_$(VARIANT)) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed,-z,relro,-z,now
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -lstemmer -lcsv -ldnnl -lm

SOURCES := $(sort $(shell find src -name '*.c'))
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/main.c,$(SOURCES))) $(BUILD)/generated/embedded.o

include $(sort $(wildcard mk/*.mk))

.PHONY: all clean versions
all: $(BUILD)/kindred

# Checked before anything is built, but not as the Makefile is read: some targets install first, or need none of it.
$(REGISTRIES) bundle: | versions
versions:
	@sh scripts/check-versions.sh "$(CC)" $(REQUIRED)

$(BUILD)/kindred: $(BUILD)/src/cli/main.o $(BUILD)/libkindred.a
	$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/libkindred.a: $(OBJECTS)
	@rm -f $@ && $(AR) rcsT $@ $^

$(BUILD)/src/%.o: src/%.c | $(REGISTRIES)
	@mkdir -p $(@D) && echo "  CC $<"
	@$(COMPILE) $(WARNINGS) -c -o $@ $<

clean:
	rm -rf build

-include $(shell find $(BUILD)/src $(BUILD)/tests -name '*.d' 2>/dev/null)
