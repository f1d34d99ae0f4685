# `make demo` installs what is missing, builds, pulls an encoder, and streams synthetic mentions to a monitor.
.PHONY: demo
demo:
	@sh scripts/install-packages.sh build demo
	@$(MAKE) all build/generate-mentions
	@XDG_DATA_HOME="$(CACHE_HOME)" exec sh demo/run.sh

$(BUILD)/generate-mentions: demo/generate.c $(BUILD)/libkindred.a
	@$(COMPILE) $(WARNINGS) -o $@ $^ $(LIBRARIES)
