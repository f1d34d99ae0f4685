/* Values as JSON text, appended to a Buffer. */
#pragma once

#include "kindred/base/buffer.h"

void print_integer(Buffer *buffer, int64_t value);

/* Digits that read back as the same double, or the same float. `null` when not finite. */
void print_number(Buffer *buffer, double value);
void print_float(Buffer *buffer, float value);

/* The double nearest to what print_float() writes: 0.1 for 0.1f. */
double float_as_written(float value);

/* In quotes and escaped. Ill-formed bytes become U+FFFD. */
void print_quoted(Buffer *buffer, Str text);
