# The peer of tests/bench/bench_polling.py.
bench: $(BUILD)/bare_server

$(BUILD)/bare_server: tests/bench/bare_server.c
	@mkdir -p $(@D)
	@$(LINK) $(LANGUAGE) -o $@ $< $(LIBRARIES)
