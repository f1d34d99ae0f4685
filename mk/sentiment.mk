# `make sentiment-weights` trains the files in src/sentiment/weights again, in about a minute.
SENTIMENT_DATA ?= ../shared/data
EMBEDDED += $(wildcard src/sentiment/weights/*.bin)

.PHONY: sentiment-weights
sentiment-weights: $(BUILD)/train-sentiment encoders
	$< $(SENTIMENT_DATA) "$(CACHE_HOME)/kindred/encoders"

$(BUILD)/train-sentiment: $(wildcard tools/sentiment/*.[ch]) $(BUILD)/libkindred.a
	@$(COMPILE) $(WARNINGS) -o $@ $(filter-out %.h,$^) $(LIBRARIES)
