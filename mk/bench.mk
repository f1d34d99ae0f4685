# `make bench` runs every benchmark beside its peers; ONLY="kmeans auto" picks some.
.PHONY: bench
bench: all
	@PYTHONPATH=tests $(CACHE)/bench-venv/bin/python -m bench $(ONLY)
