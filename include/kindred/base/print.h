/* Values as JSON text, appended to a Buffer. */
#pragma once

#include "kindred/base/buffer.h"

void print_integer(Buffer *buffer, int64_t value);

/* In quotes and escaped. Ill-formed bytes become U+FFFD. */
void print_quoted(Buffer *buffer, Str text);

/* A double of few digits that rounds to the same float: 0.1 for 0.1f. */
double float_as_written(float value);
