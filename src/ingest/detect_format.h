#pragma once

#include "table/guess_delimiter_and_header.h"

/* Sets `*input` to one of INPUT_*, and `*shape` too if that is a table. */
Status detect_format(const Ingest *ingest, TableShape *shape, int *input);
