# `make bench` runs every benchmark beside its peers; ONLY="kmeans auto" picks some.
.PHONY: bench
bench:
	@sh scripts/install-packages.sh build bench
	@sh scripts/make-venv.sh $(CACHE)/bench-venv tests/bench/requirements.txt
	@test -d $(CACHE)/peers || ! command -v micromamba >/dev/null || \
		micromamba create --quiet --yes --prefix $(CACHE)/peers --channel conda-forge mallet r-maptpx
	@$(MAKE) all encoders $(BUILD)/bare_server build/print_pieces
	@PYTHONPATH=tests $(CACHE)/bench-venv/bin/python -m bench $(ONLY)

# The floor for polls and reads.
$(BUILD)/bare_server: tests/bench/bare_server.c
	@mkdir -p $(@D)
	@$(LINK) $(LANGUAGE) -o $@ $< $(LIBRARIES)
