# The demo, the tests and the benchmarks keep their encoders in the cache, apart from those of a daemon in use.
CACHE_HOME := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)

.PHONY: encoders
encoders: all
	@for name in all-MiniLM-L6-v2 multilingual intfloat/e5-small-v2; do \
		XDG_DATA_HOME="$(CACHE_HOME)" $(RUNNER_$(VARIANT)) $(BUILD)/kindred pull $$name || \
			echo "Going on without $$name. What needs it is skipped."; done
